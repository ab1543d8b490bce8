//! Attributes and imports that Galaxy's and TPV's objects do not have.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_engine::galaxy::{self, helpers};
use allot_engine::objects::attributes_of;
use allot_engine::rules::Kind;
use allot_lang::script::access;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Expr, ExprKind, Stmt, StmtKind};
use allot_lang::value::{Runtime, Value};

use crate::lint::analysis::{Analysis, Block};
use crate::lint::check::{Check, Report};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "unknown-attribute",
    tpv_code: Some("T103"),
    about: "The job, tool, user, entity, `helpers` or module has no such attribute. Code written for TPV 1 or 2 \
        often ends up here.",
    bad: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_ge(tool, "2")
        mem: 64"#,
    good: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte(tool, "2")
        mem: 64"#,
    run,
    ..Check::ON_LOAD
};

/// What TPV's entities have beyond their keys.
const ENTITY_METHODS: &str = "inherit combine override matches score evaluate evaluate_resources evaluate_rules \
    evaluator rank_destinations merge_order no_qa_codes should_skip_qa copy dict json";
const TAG_SET: &str = "require prefer accept reject tags all_tag_values filter add_tag_override inherit can_combine \
    combine match score copy dict";

fn run(analysis: &Analysis, report: &mut Report) {
    let mut extras: Vec<&str> =
        analysis.stanzas.iter().flat_map(|it| it.entity.extras.entries()).map(|(name, _)| &**name).collect();
    // An attribute that code both sets and reads is a way of passing a note along.
    let with_entity = || analysis.blocks.iter().filter(|block| block.read_of("entity").is_some());
    let read: Vec<&str> = with_entity().flat_map(Block::expressions).filter_map(tree::entity_attribute).collect();
    for node in with_entity().flat_map(|block| tree::nodes(block.tree())) {
        if let Node::Target(target) = node {
            extras.extend(tree::entity_attribute(target).filter(|name| read.contains(name)));
        }
    }
    for block in analysis.blocks.iter().filter(|block| block.read_of("hasattr").is_none()) {
        let mut scope = Scope { block, extras: &extras, items: OrderedMap::default() };
        for node in tree::nodes(block.tree()) {
            scope.learn(node);
            let Some((range, owner, name, known)) = scope.unknown(node) else { continue };
            let (span, help) = (analysis.span(block, &range), successor_of(name).or_else(|| did_you_mean(name, known)));
            let help = help.unwrap_or_else(|| "see the names in `docs/write/rules.md`".into());
            match node {
                Node::Target(_) => {
                    report.warning(span, format!("`{owner}` has no `{name}`, so setting it has no effect"), help)
                }
                _ => report.error(span, format!("`{owner}` has no `{name}`"), help),
            }
        }
    }
}

/// What to write for a name that TPV 3 dropped.
pub(super) fn successor_of(name: &str) -> Option<String> {
    let help =
        "TPV 3 replaced it with `SchedulingTags`, from `tpv.core.entities`; write `SchedulingTags(require=[\"name\"])`";
    (name == "TagSetManager").then(|| help.into())
}

type Unknown<'a> = (core::ops::Range<u32>, String, &'a str, Vec<&'a str>);

struct Scope<'a> {
    block: &'a Block<'a>,
    extras: &'a [&'a str],
    /// The block's own variables, with their kind where it is known.
    items: OrderedMap<&'a str, Option<Owner>>,
}

#[derive(Clone, Copy)]
enum Owner {
    Galaxy(galaxy::Kind),
    Helpers,
    Entity,
    TagSet,
    Module(&'static allot_lang::value::Module),
}

impl<'a> Scope<'a> {
    fn learn(&mut self, node: Node<'a>) {
        match node {
            Node::Statement(Stmt { kind: StmtKind::For { target, iterable, .. }, .. }) => {
                self.learn_loop(target, iterable)
            }
            Node::Expression(Expr { kind: ExprKind::Comprehension(found), .. }) => {
                found.clauses.iter().for_each(|clause| self.learn_loop(&clause.target, &clause.iterable));
            }
            Node::Statement(Stmt { kind: StmtKind::Import(names), .. }) => {
                let plain = names.iter().filter(|alias| !alias.name.text.contains('.'));
                self.items.extend(plain.map(|alias| {
                    (alias.variable(), allot_engine::galaxy::modules::find(&alias.name.text).map(Owner::Module))
                }));
            }
            Node::Statement(Stmt { kind: StmtKind::Assign { targets, .. }, .. }) => {
                self.items.extend(targets.iter().filter_map(|target| Some((target.as_name()?, None))));
            }
            Node::Statement(Stmt { kind: StmtKind::Function(_), .. })
            | Node::Expression(Expr { kind: ExprKind::Lambda { .. }, .. }) => {
                node.for_each_child(&mut |child| {
                    if let Node::Binding(name, _) = child {
                        self.items.insert(name, None);
                    }
                });
            }
            _ => {}
        }
    }

    fn learn_loop(&mut self, target: &'a Expr, iterable: &'a Expr) {
        let source = Call::of(iterable).map_or(iterable, |call| call.function);
        let kind = match &source.kind {
            ExprKind::Attribute { value, name } if let Some(Owner::Galaxy(kind)) = self.owner(value) => {
                kind.items(&name.text)
            }
            _ => None,
        };
        Node::for_each_target(target, &mut |bound| {
            if let Node::Binding(name, _) = bound {
                self.items.insert(name, kind.filter(|_| target.as_name().is_some()).map(Owner::Galaxy));
            }
        });
    }

    fn owner(&self, expression: &Expr) -> Option<Owner> {
        match &expression.kind {
            ExprKind::Name(name) if let Some(own) = self.items.get(name.as_str()) => *own,
            ExprKind::Name(name) => match self.block.read_of(name)?.name.as_str() {
                "helpers" => Some(Owner::Helpers),
                "entity" | "self" => Some(Owner::Entity),
                name => galaxy::Kind::of_variable(name).map(Owner::Galaxy),
            },
            ExprKind::Attribute { value, name } => match self.owner(value)? {
                Owner::Galaxy(kind) => kind.member(&name.text).map(Owner::Galaxy),
                Owner::Entity if matches!(&*name.text, "tpv_tags" | "tpv_dest_tags") => Some(Owner::TagSet),
                _ => None,
            },
            _ => None,
        }
    }

    fn unknown(&self, node: Node<'a>) -> Option<Unknown<'a>> {
        let (owner, written, name) = match node {
            Node::Statement(Stmt { kind: StmtKind::ImportFrom { module, names }, .. }) => {
                let own = allot_engine::galaxy::modules::find(&module.text)?;
                (Owner::Module(own), &*module.text, &names.iter().find(|alias| lacks(own, &alias.name.text))?.name)
            }
            Node::Expression(Expr { kind: ExprKind::Attribute { value, name }, .. })
            | Node::Target(Expr { kind: ExprKind::Attribute { value, name }, .. }) => {
                (self.owner(value)?, self.block.text(&value.range), name)
            }
            _ => return None,
        };
        let known: Vec<&str> = match owner {
            _ if name.text.starts_with('_') || name.text.starts_with("model_") => return None,
            Owner::Galaxy(_) if matches!(node, Node::Target(_)) => return None,
            Owner::Galaxy(kind) if kind.names().any(|known| known == name.text) => return None,
            Owner::Galaxy(kind) => kind.names().collect(),
            Owner::Helpers => helpers::SIGNATURES
                .iter()
                .map(|helper| helper.name)
                .chain(helpers::OTHER_NAMES.iter().copied())
                .collect(),
            Owner::Entity => {
                let keys = attributes_of(self.block.stanza.kind().max(Kind::Tool)).iter().chain(self.extras).copied();
                let late =
                    attributes_of(Kind::Destination).iter().copied().filter(|_| !self.block.stage.is_rule_code());
                keys.chain(late).chain(ENTITY_METHODS.split(' ')).collect()
            }
            Owner::TagSet => TAG_SET.split(' ').collect(),
            Owner::Module(module) => {
                lacks(module, &name.text).then(|| access::attribute_names(&Value::Module(module)))?
            }
        };
        (!known.contains(&&*name.text)).then(|| (name.range.clone(), written.into(), &*name.text, known))
    }
}

fn lacks(module: &'static allot_lang::value::Module, name: &str) -> bool {
    access::find_attribute(&mut Runtime::default(), &Value::Module(module), name).is_none()
}
