//! Writes `withName` blocks so that each process gets its own changes, and none that were meant for another.
//!
//! A block for a name also reaches the aliases of that name, and gives way to any selector of the pipeline's that matches
//! a qualified name. The plain name is used where that does no harm, and the qualified name elsewhere.

use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::warning;

use super::plan::Plan;
use super::selectors::{ProcessScope, Rank, Selector};
use super::setting::DIRECTIVES;

type Block = OrderedMap<&'static str, String>;
type Blocks = OrderedMap<Str, Block>;

pub fn text(plans: &mut [Plan], scope: &ProcessScope, warnings: &mut Vec<Warning>) -> String {
    if !plans.iter().any(|plan| plan.is_exclusive) {
        for plan in plans.iter_mut().filter(|plan| plan.is_pod_only_marked) {
            plan.changes.shift_remove("pod");
        }
    }
    let mut text = String::from("process {\n");
    for name in ["errorStrategy", "maxRetries"] {
        let is_shared = |source: &&String| {
            plans.iter().all(|it| it.changes.get(name) == Some(source) && it.task.rank(name) == Rank::Default)
        };
        if let Some(source) = plans.first().and_then(|first| first.changes.get(name)).filter(is_shared) {
            text += &format!("    {name} = {source}\n");
            plans.iter_mut().for_each(|plan| drop(plan.changes.shift_remove(name)));
        }
    }
    let mut namesakes = OrderedMap::<&Str, Vec<&Plan>>::default();
    plans.iter().for_each(|plan| namesakes.entry(&plan.task.call.name).or_default().push(plan));
    let mut blocks: Blocks = namesakes.keys().map(|name| (Str::clone(name), Block::default())).collect();
    for directive in DIRECTIVES {
        for (name, group) in &namesakes {
            if let Some(source) = shared_source(name, group, plans, directive) {
                blocks.entry(Str::clone(name)).or_default().insert(directive, source.clone());
            }
        }
        // A plain name's block comes first, since a call with a qualified name can still overrule it.
        for plan in plans.iter().filter(|it| !is_qualified(it)).chain(plans.iter().filter(|it| is_qualified(it))) {
            let (call, wanted) = (plan.task.call, plan.changes.get(directive));
            if reaching(&blocks, plan, directive) == wanted {
                continue;
            }
            match wanted.cloned().or_else(|| plan.own_source(directive)) {
                Some(source) => drop(blocks.entry(call.qualified.clone()).or_default().insert(directive, source)),
                None => {
                    let (name, own, original) = (&call.qualified, plan.task.describe(directive), &call.original);
                    let message = format!(
                        "process {name}: {own} can be neither read nor repeated, so it gets that of {original}"
                    );
                    warnings.push(warning("directive-replaced", message));
                }
            }
        }
    }
    for (name, block) in blocks.iter().filter(|(_, block)| !block.is_empty()) {
        let gap = if text.ends_with("{\n") { "" } else { "\n" };
        let lines: String =
            block.iter().map(|(directive, source)| format!("        {directive} = {source}\n")).collect();
        text += &format!("{gap}    withName: '{}' {{\n{lines}    }}\n", selector(name, block, scope));
    }
    text + "}\n"
}

fn is_qualified(plan: &Plan) -> bool {
    plan.task.call.qualified != plan.task.call.name
}

/// What the block for a plain name says of a directive.
fn shared_source<'a>(name: &Str, namesakes: &[&'a Plan], plans: &[Plan], directive: &str) -> Option<&'a String> {
    if let Some(plain) = namesakes.iter().find(|plan| !is_qualified(plan)) {
        return plain.changes.get(directive);
    }
    let source = namesakes.first()?.changes.get(directive)?;
    let is_harmed = |plan: &Plan| {
        plan.task.call.original == *name
            && !plan.changes.contains_key(directive)
            && plan.task.rank(directive) <= Rank::Name
    };
    let is_agreed = namesakes.iter().all(|plan| plan.changes.get(directive) == Some(source));
    (is_agreed && !plans.iter().any(is_harmed)).then_some(source)
}

/// What a process gets from the blocks for plain names.
fn reaching<'a>(blocks: &'a Blocks, plan: &Plan, directive: &str) -> Option<&'a String> {
    let (call, own_rank) = (plan.task.call, plan.task.rank(directive));
    let from = |name: &Str, rank: Rank| blocks.get(name)?.get(directive).filter(|_| own_rank <= rank);
    from(&call.name, Rank::Alias).or_else(|| from(&call.original, Rank::Name))
}

/// Nextflow merges a block into the pipeline's one with the same selector, where a later pattern would overrule it and a
/// map would keep its old keys. Brackets make it a new selector, which comes last.
fn selector(name: &Str, block: &Block, scope: &ProcessScope) -> String {
    let mut selector = name.to_string();
    let is_rival = |it: &Selector| {
        !it.by_label
            && it.matches(core::slice::from_ref(name)) != Some(false)
            && it.directives.keys().any(|key| block.contains_key(key))
    };
    let has_map = block.values().any(|source| source.starts_with('['));
    while let Some(at) = scope.selectors.iter().position(|it| !it.by_label && it.text == selector)
        && scope.selectors[at + usize::from(!has_map)..].iter().any(is_rival)
    {
        selector = format!("({selector})");
    }
    selector
}
