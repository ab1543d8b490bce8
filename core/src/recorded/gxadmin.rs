//! gxadmin's output: the table of any query that has `tool_id`, and `gxadmin report job-info`.

use allot_base::csv::Cells;
use allot_base::data::Data;
use allot_base::json::{DocumentError, Read};
use allot_base::prelude::*;
use allot_base::quantity;
use allot_base::source::{SourceFile, yaml};
use allot_model::job::Input;

use super::galaxy;
use super::record::Recorded;

const TITLE: &str = "# Galaxy Job ";

/// Each line that has content, with its bytes. `psql` rules off the header and counts the rows.
fn lines(text: &str) -> impl Iterator<Item = (&str, core::ops::Range<usize>)> {
    let all = text.split_inclusive(['\n', '\r']).scan(0, |start, line| {
        let from = core::mem::replace(start, *start + line.len());
        let line = line.trim_end_matches(['\n', '\r']);
        Some((line, from..from + line.len()))
    });
    let is_count = |line: &str| line.starts_with('(') && (line.ends_with(" rows)") || line.ends_with(" row)"));
    all.filter(move |(line, _)| !line.bytes().all(|byte| b" \t-+|,;".contains(&byte)) && !is_count(line.trim()))
}

/// The separator and the names of the columns, if this is the header of a table of jobs.
fn header(line: &str) -> Option<(u8, Vec<Str>)> {
    let mut cells = Cells::default();
    b"|\t,;".iter().find_map(|separator| {
        cells.split(line, *separator);
        let names: Vec<Str> = cells.iter().map(|name| name.to_lowercase().into()).collect();
        (names.len() > 1 && names.iter().any(|name| name == "tool_id")).then_some((*separator, names))
    })
}

/// A pasted command line or a title may stand above the header.
const MOST_LINES_ABOVE: usize = 5;

pub(super) fn is_table(text: &str) -> bool {
    lines(text).take(MOST_LINES_ABOVE).any(|(line, _)| header(line).is_some())
}

pub(super) fn read_table(text: &str) -> Read<Vec<Recorded>> {
    let (mut rows, mut cells, mut jobs) = (lines(text), Cells::default(), Vec::new());
    let Some((mut separator, mut names)) = rows.find_map(|(line, _)| header(line)) else { return Ok(jobs) };
    for (line, bytes) in rows {
        if let Some(next) = line.contains("tool_id").then(|| header(line)).flatten() {
            (separator, names) = next;
            continue;
        }
        cells.split(line, separator);
        if cells.len() != names.len() {
            let message = format!("the row has {} cells, and the header {}", cells.len(), names.len());
            return Err(DocumentError::new(message, Some(bytes)).help("give what `gxadmin jsonquery` prints"));
        }
        let value = |name: &Str, cell: &str| match cell.trim_end_matches(".0").parse() {
            Ok(number) if ["id", "job_id", "user_id"].contains(&name.as_str()) => Data::Int(number),
            _ => cell.into(),
        };
        let record = Data::map(names.iter().zip(cells.iter()).map(|(name, cell)| (name.clone(), value(name, cell))));
        jobs.push(galaxy::read(&record).map_err(|lack| DocumentError::new(lack, Some(bytes)).help("remove the row"))?);
    }
    Ok(jobs)
}

pub(super) fn is_report(text: &str) -> bool {
    lines(text).take(MOST_LINES_ABOVE).any(|(line, _)| line.starts_with(TITLE)) && text.contains("Tool | ")
}

pub(super) fn read_reports(text: &str) -> Read<Vec<Recorded>> {
    text.split(TITLE).skip(1).map(read_report).collect()
}

/// The rows of the table under a heading, without its header.
fn section<'a>(report: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    let from_heading = lines(report).map(|(line, _)| line).skip_while(move |line| line.trim() != heading);
    from_heading.skip(2).take_while(|line| !line.starts_with("## "))
}

fn read_report(report: &str) -> Read<Recorded> {
    let pair = |line: &str| line.split_once(" |").map(|(key, value)| (Str::from(key.trim()), Str::from(value.trim())));
    let facts: Vec<(Str, Str)> =
        lines(report).map(|(line, _)| line).take_while(|line| !line.starts_with("## ")).filter_map(pair).collect();
    let fact = |name: &str| facts.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value.as_str());
    let mut recorded = Recorded::default();
    if fact("Tool").is_empty() {
        return Err(DocumentError::new("the report names no tool", None).help("check that the job's id exists"));
    }
    recorded.job.tool.id = fact("Tool").into();
    recorded.job.id = report.lines().next().and_then(|id| id.trim().parse().ok());
    recorded.job.now = quantity::moment(fact("Created")).ok();
    // A job without a handler shifts the values after it, which the time shows.
    let runner = fact("Job Runner/ID").split(" /").next().filter(|it| recorded.job.now.is_some() && *it != "?");
    recorded.ran.set("runner", runner.filter(|name| !name.is_empty()).map_or(Data::Null, Data::from));
    if let Some((name, id)) = fact("Owner").split_once(" (id=") {
        recorded.set_user(None, Some(name), id.trim_end_matches(')').parse().ok());
    }
    for (key, value) in section(report, "## Destination Parameters").filter_map(pair) {
        recorded.ran.set(format!("params.{key}"), value.trim_matches('`').into());
    }
    for row in section(report, "## Inputs").filter(|row| row.contains(" | ")) {
        // From the right, since a dataset's name may hold the separator.
        let cells: Vec<&str> = row.rsplit(" | ").map(str::trim).collect();
        let [size, _, _, _, dataset, _, _, _, id, extension, ..] = cells[..] else {
            let message = format!("this row of inputs has too few cells: `{}`", row.escape_debug());
            return Err(DocumentError::new(message, None).help("give the report just as gxadmin prints it"));
        };
        let (name, extension) = (Some(format!("dataset_{id}").into()), Some(extension.into()));
        let size = quantity::bytes(size.trim_end_matches("bytes").trim()).unwrap_or_else(|_| {
            recorded.lacks("inputs", format!("the report has no size for `dataset_{id}`, so it counts as empty"));
            0
        });
        recorded.job.inputs.push(Input { name, size, extension, id: dataset.parse().ok(), ..Input::default() });
    }
    let params = section(report, "## Tool Parameters").filter_map(pair).map(|(name, text)| (name, unquoted(&text)));
    recorded.set_params(params.collect(), &inputs_by_id);
    let doubt = "the report drops the quotes from parameters and rounds sizes, so text such as `1` is read as a number";
    recorded.lacks("params", doubt);
    Ok(recorded)
}

/// JSON without its quotes is YAML, unless its text holds commas or brackets.
fn unquoted(text: &str) -> Data {
    let node = yaml::parse(&SourceFile::new("", text), 0).ok().flatten();
    let is_faithful =
        |node: &yaml::Node| node.as_str().is_none() && (node.scalar().is_some() || text.starts_with(['{', '[']));
    node.filter(is_faithful).map_or_else(|| text.into(), |node| node.to_data())
}

fn inputs_by_id(_: &str, datasets: &[Data], inputs: &[Input]) -> Vec<Str> {
    let own = datasets.iter().filter(|dataset| dataset.get("src") == Some(&"hda".into()));
    let names = own.filter_map(|dataset| Some(Str::from(format!("dataset_{}", dataset.get("id")?))));
    names.filter(|name| inputs.iter().any(|input| input.name.as_ref() == Some(name))).collect()
}
