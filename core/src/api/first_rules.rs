//! A first site for a cluster that has no rules yet, from its scheduler's own exports.

use allot_authoring::site::{FILE_NAME, VERSION};
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::flow;
use allot_clusters::inventory::Inventory;
use allot_sizing::history::{Arrivals, HistoryReader};
use serde::{Deserialize, Serialize};

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;
use super::sizing::HistoryInput;

const RULES: &str = "rules.yml";
const MOST_NAMED: usize = 5;

/// Rules that give every job what it asks for, and a site file that names them and the exports.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FirstRules {
    /// A scheduler's listing of its nodes, named by its path from the site's folder, as the history's files are.
    pub nodes: Option<TextFile>,
    pub history: Option<HistoryInput>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct FirstSite {
    /// The rule file, and then the site file.
    pub files: [TextFile; 2],
    pub summary: String,
    /// What the exports lack, and what to do next.
    pub notes: Vec<String>,
}

impl FirstRules {
    /// Whether a file that starts so is a job history.
    pub fn is_history(start: &[u8]) -> bool {
        let mut reader = HistoryReader::new(None).for_queue();
        reader.start("");
        // Even one that is then refused is meant as one, but `sinfo` has a few of the columns of `sacct`.
        let is_read = reader.feed(start).is_ok();
        let lines = start.iter().rposition(|byte| *byte == b'\n').map_or(start, |end| &start[..end]);
        reader.knows_format() && (is_read || !Self::is_listing(&String::from_utf8_lossy(lines)))
    }

    pub fn is_listing(text: &str) -> bool {
        Inventory::read("", text).is_ok()
    }
}

impl Call for FirstRules {
    type Reply = FirstSite;

    fn answer(self, _: &Engine) -> Result<FirstSite, Error> {
        let read = |file: &TextFile| Inventory::read(&file.name, &file.text).map_err(|fault| file.error(vec![fault]));
        let inventory = self.nodes.as_ref().map(read).transpose()?;
        let history = self.history.map(|history| history.read(None, true)).transpose()?;
        let arrivals = history.as_ref().map(|history| &history.arrivals);
        let files = arrivals.iter().flat_map(|arrivals| &arrivals.files);
        let runner = match (inventory.as_ref().map(|it| it.source), files.clone().next().map(|file| file.format)) {
            (Some("condor_status"), _) | (None, Some("htcondor")) => "condor",
            (Some("kubectl"), _) => "k8s",
            _ => "slurm",
        };
        let mut site = format!(
            "# Paths are relative to this file. `allot schema site` describes its keys.\nversion: {VERSION}\nrules: [{RULES}]\n"
        );
        site.extend(self.nodes.iter().map(|file| format!("nodes: {}\n", flow(&file.name.as_str().into()))));
        site.extend(
            arrivals.map(|_| {
                format!("history: {}\n", flow(&Data::list(files.clone().map(|it| Data::Str(it.file.clone())))))
            }),
        );
        let mut notes: Vec<String> =
            inventory.iter().flat_map(|it| &it.warnings).map(|it| it.message.clone()).collect();
        notes.extend(files.flat_map(|file| file.notes.iter().map(|note| format!("{}: {note}", file.file))));
        notes.push(match (&inventory, arrivals) {
            (Some(_), Some(_)) => "next, `allot advise --write` right-sizes the rules, and `allot simulate` shows what that does to waits",
            (None, _) => "add a listing of the nodes to the site file as `nodes`, and `allot simulate` can replay the queue",
            (_, None) => "add past jobs to the site file as `history`, for `allot advise` and `allot simulate`",
        }.into());
        notes.extend((runner == "slurm").then(|| {
            "to try the rules on live jobs without changing any, see shadow mode in docs/schedulers/slurm.md".into()
        }));
        let count = |node: &Data| node.get("count").filter(|_| node.get("same_machines_as").is_none())?.as_f64();
        let machines =
            inventory.iter().flat_map(|it| it.nodes.as_list().unwrap_or_default()).filter_map(count).sum::<f64>() + 0.0;
        let summary = format!(
            "rules that change nothing (nodes: {machines}, past jobs: {})",
            arrivals.map_or(0, |it| it.jobs.len())
        );
        Ok(FirstSite {
            files: [TextFile::new(RULES, rules(runner, arrivals)), TextFile::new(FILE_NAME, site)],
            summary,
            notes,
        })
    }
}

fn rules(runner: &str, arrivals: Option<&Arrivals>) -> String {
    let mut hours = OrderedMap::<&Str, f32>::default();
    for (arrivals, job) in arrivals.iter().flat_map(|arrivals| arrivals.jobs.iter().map(move |job| (arrivals, job))) {
        *hours.entry(&arrivals.tool(job).name).or_default() +=
            job.held_cores.max(1.0) * job.nodes as f32 * job.seconds / 3600.0;
    }
    hours.sort_by(|_, one, _, other| other.total_cmp(one));
    let busiest = hours
        .iter()
        .take(MOST_NAMED)
        .map(|(name, hours)| format!("#   {} ({hours:.0} core-hours)\n", name.escape_debug()));
    let busiest =
        if hours.is_empty() { String::new() } else { format!("# The busiest are:\n{}", busiest.collect::<String>()) };
    format!(
        "# As they stand, these rules give every job what it asks for, in the partition that it asks for.\n\
         destinations:\n  cluster:\n    runner: {runner}\n\n\
         # Each key is a pattern for job names, as in `'align$': {{max_mem: 32}}`.\n{busiest}tools: {{}}\n"
    )
}
