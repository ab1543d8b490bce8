//! Conditions that misread the parameters of the sample jobs.

use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Span, edit_distance, nearest};
use allot_engine::decide::ObservedValue;
use allot_engine::rules::Field;
use allot_lang::script::python::ast::{Comparison, Constant, Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::{failures, tree};

pub const CHECK: Check = Check {
    code: "param-mismatch",
    about: "In the sample jobs that reach this condition, the parameter is not where the code looks for it, or is of \
        another type than what it is compared with.",
    bad: r#"
tools:
  fold:
    rules:
      - if: "helpers.job_args_match(job, app, {'mode': 'deep'})"
        gpus: 1"#,
    good: r#"
tools:
  fold:
    rules:
      - if: "helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}})"
        gpus: 1"#,
    jobs: r#"
{"tool": "fold", "params": {"mode": {"kind": "deep"}}}"#,
    run,
    ..Check::ON_LOAD
};

const JOBS_FOR_EACH_TOOL: usize = 50;

/// What the jobs have shown about each test. `None` once one of them fits it.
type Verdicts = OrderedMap<Span, Option<(String, String)>>;

fn run(analysis: &Analysis, report: &mut Report) {
    let reads_params = |block: &&Block| {
        block.stage == Stage::Field(Field::If)
            && ["param", "job_args_match"].iter().any(|word| block.code.text.contains(word))
    };
    let watched: Vec<Span> =
        analysis.blocks.iter().filter(reads_params).map(|block| block.stanza.entity.span).collect();
    let (mut verdicts, mut counts) = (Verdicts::default(), OrderedMap::<&str, usize>::default());
    for job in analysis
        .samples
        .iter()
        .filter(|job| !watched.is_empty() && job.params.as_map().is_some_and(|it| !it.is_empty()))
    {
        let count = counts.entry(&job.tool.id).or_default();
        *count += 1;
        if *count > JOBS_FOR_EACH_TOOL {
            continue;
        }
        for run in analysis
            .rules
            .trace_watching(job, &failures::options(), &watched)
            .1
            .rules
            .iter()
            .filter(|run| !run.seen.is_empty())
        {
            let Some(block) = analysis.block_of(&run.rule, Field::If) else { continue };
            let mut note = |range: &Range<u32>, fault: Option<(String, String)>| {
                let earlier = verdicts.entry(analysis.span(block, range)).or_insert_with(|| fault.clone());
                if fault.is_none() {
                    *earlier = None;
                }
            };
            block.expressions().into_iter().for_each(|test| examine(block, test, &job.params, &run.seen, &mut note));
        }
    }
    for (span, (message, help)) in verdicts.into_iter().filter_map(|(span, fault)| Some((span, fault?))) {
        report.warning(span, message, help);
    }
}

type Note<'a> = &'a mut dyn FnMut(&Range<u32>, Option<(String, String)>);

/// Says nothing where the job is no evidence either way, as when it is in another branch of the tool's form.
fn examine(block: &Block, test: &Expr, params: &Data, seen: &[ObservedValue], note: Note) {
    let value_of = |part: &Expr| seen.iter().rfind(|it| it.range == part.range).and_then(|it| it.data.as_ref());
    for (path, value) in tree::wanted(test) {
        let reached = path.iter().scan(params, |at, key| at.get(key).inspect(|next| *at = next)).count();
        let at = path[..reached].iter().fold(params, |at, key| at.get(key).unwrap_or(at));
        match path.get(reached) {
            None => note(&value.range, misfit(&path.join("."), at, value)),
            Some(key) => missing(key, at, params, path[path.len() - 1])
                .into_iter()
                .for_each(|fault| note(&value.range, Some(fault))),
        }
    }
    if let Some((container, key)) = tree::lookup(test)
        && let Some(at) = value_of(container).filter(|it| it.as_map().is_some())
    {
        match at.get(key) {
            Some(_) => note(&test.range, None),
            None if is_within(at, params) => {
                missing(key, at, params, key).into_iter().for_each(|fault| note(&test.range, Some(fault)))
            }
            None => {}
        }
    }
    if let ExprKind::Compare { left, rest } = &test.kind
        && let [(comparison, right)] = &rest[..]
    {
        let (actual, literal) = match (comparison, &right.kind) {
            (Comparison::Operator(Operator::Equal | Operator::NotEqual), _) if left.as_constant().is_some() => {
                (right, Some(&**left))
            }
            (Comparison::Operator(Operator::Equal | Operator::NotEqual), _) => (&**left, Some(right)),
            (Comparison::In | Comparison::NotIn, ExprKind::List(items) | ExprKind::Tuple(items)) => {
                (&**left, items.first())
            }
            _ => return,
        };
        if let Some((found, literal)) = value_of(actual).filter(|found| !matches!(found, Data::Null)).zip(literal) {
            note(&test.range, misfit(&tree::brief(block.text(&actual.range)), found, literal));
        }
    }
}

fn is_within(part: &Data, whole: &Data) -> bool {
    let same_keys = part
        .as_map()
        .zip(whole.as_map())
        .is_some_and(|(one, other)| one.iter().map(|it| &it.0).eq(other.iter().map(|it| &it.0)));
    same_keys || whole.as_map().unwrap_or_default().iter().any(|(_, inner)| is_within(part, inner))
}

fn misfit(name: &str, found: &Data, literal: &Expr) -> Option<(String, String)> {
    let (kind, help) = match (found, literal.as_constant()?) {
        (_, Constant::None) => return None,
        (Data::Map(entries), _) if !entries.is_empty() => {
            let inner = entries.iter().find(|(_, it)| it.as_str().is_some() && it.as_str() == literal.as_str());
            let inner = inner.or(entries.iter().find(|(key, _)| name.contains(key.as_str()))).unwrap_or(&entries[0]);
            ("a section of the form", format!("look one level further, at its `{}`", inner.0))
        }
        (Data::List(_), _) => ("a list", "test it with `in`".into()),
        (Data::Str(text), Constant::Bool(_) | Constant::Int(_) | Constant::Float(_)) if !text.is_empty() => {
            ("text", "put the value in quotes".into())
        }
        (Data::Bool(_) | Data::Int(_) | Data::Float(_), Constant::Str(text)) if !text.is_empty() => {
            ("not text", "write the value without quotes".into())
        }
        _ => return None,
    };
    Some((format!("in the sample jobs `{name}` is {kind}, so it never equals this value"), help))
}

/// `key` is not in `at`. That is a fault if one much like it is, or if `leaf` stands elsewhere in the job.
fn missing(key: &str, at: &Data, params: &Data, leaf: &str) -> Option<(String, String)> {
    let keys = at.as_map()?.iter().map(|(name, _)| name.as_str());
    let similar = nearest(key, keys).filter(|other| edit_distance(key, other) <= 2 && key.len() > 4);
    let meant = similar.map(String::from).or_else(|| path_to(params, leaf))?;
    Some((format!("no sample job has a parameter `{key}` there"), format!("did you mean `{meant}`?")))
}

fn path_to(data: &Data, leaf: &str) -> Option<String> {
    let inner = || data.as_map()?.iter().find_map(|(key, item)| Some(format!("{key}.{}", path_to(item, leaf)?)));
    data.get(leaf).map(|_| leaf.into()).or_else(inner)
}
