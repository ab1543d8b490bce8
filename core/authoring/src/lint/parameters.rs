//! The parameters of the job that code surely reads, and the forms that it reads them in.

use core::ops::Range;

use allot_base::prelude::*;
use allot_engine::rules::{Field, Kind};
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Comparison, Constant, Expr, ExprKind, StmtKind};
use allot_lang::value::Operator;

use super::analysis::{Analysis, Block};
use super::tree::{self, Call};
use super::versions;
use crate::tools::KnownTool;
use crate::tools::form::ITEM;
use crate::tools::key::Key;

/// Keys from the top of the form, with [`ITEM`] for an item of a list.
type Path<'a> = Vec<&'a str>;

pub(super) struct Use<'a> {
    pub path: Path<'a>,
    pub range: Range<u32>,
    /// It is tested for being one of these. Empty if it is only read.
    pub values: Vec<&'a Constant>,
    /// Whether the test is for one of them being among the parameter's own values.
    pub is_membership: bool,
}

/// A block that reads parameters, with the known tools that it is for.
pub(super) struct Reading<'a> {
    pub block: &'a Block<'a>,
    pub uses: Vec<Use<'a>>,
    /// Each has a form. The newest version is last.
    pub tools: Vec<&'a KnownTool>,
    /// False if it may be for other tools too.
    pub has_all_tools: bool,
}

pub(super) fn readings<'a>(analysis: &'a Analysis<'a>) -> Vec<Reading<'a>> {
    let reads = |block: &&Block| {
        ["get_param_values", "params_from_strings", "job_args_match"].iter().any(|it| block.code.text.contains(it))
    };
    let blocks = analysis
        .blocks
        .iter()
        .filter(|block| !analysis.tools.toolbox.members.is_empty() && block.stanza.kind() == Kind::Tool);
    let reading = |block: &'a Block<'a>| {
        let condition = analysis.block_of(block.stanza.entity, Field::If).filter(|_| block.stanza.is_rule());
        let (mut tools, mut has_all_tools) = (Vec::new(), true);
        for entry in analysis.heirs(block.stanza.definition) {
            if analysis.is_default(Kind::Tool, &entry.key) {
                return None;
            }
            let versions = analysis.tools.toolbox.versions_of_entry(analysis.rules, &entry.key);
            let with_form: Vec<_> = versions.into_iter().filter(|tool| tool.form.is_some()).collect();
            has_all_tools &= !with_form.is_empty() && Key::read(&entry.key).name().is_some();
            tools.extend(with_form);
        }
        tools.retain(|tool| {
            [Some(block), condition].iter().flatten().all(|it| versions::is_all_for(it.tree(), tool.version()))
        });
        (!tools.is_empty()).then(|| Reading { block, uses: uses(block), tools, has_all_tools })
    };
    blocks.filter(reads).filter_map(reading).collect()
}

struct Follower<'a> {
    is_python: bool,
    /// `None` for a variable that may hold something else.
    variables: OrderedMap<&'a str, Option<Path<'a>>>,
}

fn uses<'a>(block: &'a Block) -> Vec<Use<'a>> {
    let mut follower = Follower { is_python: block.is_python(), variables: OrderedMap::default() };
    let (mut found, mut sources, mut called, mut type_tested) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let top_level = block
        .tree()
        .iter()
        .filter_map(|it| if let StmtKind::Assign { targets, .. } = &it.kind { targets.first() } else { None });
    let top_level: Vec<&Range<u32>> = top_level.map(|target| &target.range).collect();
    for node in tree::nodes(block.tree()) {
        match node {
            Node::Statement(statement) => match &statement.kind {
                StmtKind::Assign { targets, value } => sources.extend(targets.iter().map(|it| (it, value, false))),
                StmtKind::For { target, iterable, .. } => sources.push((&**target, &**iterable, true)),
                _ => {}
            },
            Node::Binding(name, range) => {
                let source = sources.iter().rfind(|(target, ..)| target.range == *range && target.as_name().is_some());
                let path = source.and_then(|(_, value, is_item)| {
                    Some([follower.path(value)?, Vec::from_iter(is_item.then_some(ITEM))].concat())
                });
                // After a branch that sets it anew, a variable may hold either value.
                let is_sure =
                    top_level.contains(&range) || follower.variables.get(name).is_none_or(|earlier| *earlier == path);
                follower.variables.insert(name, path.filter(|_| is_sure));
            }
            // Code that changes the parameters may then read anything from them.
            Node::Target(target) if tree::lookup(target).is_some_and(|(of, _)| follower.path(of).is_some()) => {
                return Vec::new();
            }
            Node::Target(_) => {}
            Node::Expression(expression) => {
                if let ExprKind::Comprehension(it) = &expression.kind {
                    sources.extend(it.clauses.iter().map(|clause| (&clause.target, &clause.iterable, true)));
                }
                if let Some(call) = Call::of(expression) {
                    called.push(&call.function.range);
                    let tested = call
                        .arguments
                        .first()
                        .or(call.receiver)
                        .filter(|_| ["isinstance", "type", "type_of"].contains(&call.name));
                    type_tested.extend(tested.and_then(|it| follower.path(it)));
                }
                if !called.contains(&&expression.range) {
                    found.extend(follower.uses_in(expression));
                }
            }
        }
    }
    // Code that asks what kind of value it has knows that forms differ.
    found.retain(|it| it.values.is_empty() || !type_tested.contains(&it.path));
    found
}

impl<'a> Follower<'a> {
    fn path(&self, expression: &'a Expr) -> Option<Path<'a>> {
        let inside = |container, key| Some([self.path(container)?, vec![key]].concat());
        match &expression.kind {
            ExprKind::Name(name) => self.variables.get(name.as_str())?.clone(),
            ExprKind::Or(items) if let [first, Expr { kind: ExprKind::Dict(empty), .. }] = &items[..] => {
                self.path(first).filter(|_| empty.is_empty())
            }
            ExprKind::Subscript { value, index } if index.as_number().is_some() => inside(value, ITEM),
            ExprKind::Attribute { value, name } if !self.is_python => inside(value, &name.text),
            _ if let Some((container, key)) = tree::lookup(expression) => inside(container, key),
            _ => {
                let call = Call::of(expression)?;
                let is_root = (call.name == "get_param_values" && call.is_on("job"))
                    || (call.name == "params_from_strings" && call.is_on("tool"));
                is_root.then(Vec::new)
            }
        }
    }

    fn uses_in(&self, expression: &'a Expr) -> Vec<Use<'a>> {
        let new = |path, values, is_membership| Use { path, range: expression.range.clone(), values, is_membership };
        let matched = tree::wanted(expression).into_iter().filter(|(path, _)| !path[0].contains(['|', '.']));
        let mut found: Vec<Use> =
            matched.map(|(path, value)| new(path, Vec::from_iter(value.as_constant()), false)).collect();
        if let Some(path) = self.path(expression).filter(|path| !path.is_empty() && expression.as_name().is_none()) {
            found.push(new(path, Vec::new(), false));
        }
        let ExprKind::Compare { left, rest } = &expression.kind else { return found };
        let [(comparison, right)] = &rest[..] else { return found };
        let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);
        let (parameter, literals) = match (&right.kind, left.as_constant()) {
            _ if !is_membership
                && !matches!(comparison, Comparison::Operator(Operator::Equal | Operator::NotEqual)) =>
            {
                return found;
            }
            (_, Some(_)) => (right, core::slice::from_ref(&**left)),
            (ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items), _) if is_membership => {
                (&**left, &items[..])
            }
            _ if is_membership => return found,
            _ => (&**left, core::slice::from_ref(right)),
        };
        let values: Option<Vec<&Constant>> = literals.iter().map(Expr::as_constant).collect();
        // Where the parameter is absent, the default of `get` stands in for it.
        let default = Call::of(parameter).and_then(|call| call.arguments.get(1)?.as_constant());
        if let Some((path, values)) =
            self.path(parameter).zip(values.filter(|it| default.is_none_or(|default| !it.contains(&default))))
        {
            found.push(new(path, values, is_membership && left.as_constant().is_some()));
        }
        found
    }
}
