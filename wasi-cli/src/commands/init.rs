//! `allot init`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use allot_core::api::{Engine, FirstRules};
use allot_core::history::HistoryReader;
use allot_core::limits;
use allot_core::site::{self, FILE_NAME, Folder, Wishes};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Answer, Failure, Outcome};
use crate::progress::Progress;
use crate::{files, history_files, output, replace};

/// A Galaxy folder keeps its datasets and its packages in these.
const NOT_SEARCHED: [&str; 5] = ["database", "node_modules", "site-packages", "test-data", "__pycache__"];

const FOR_GALAXY: [&str; 3] = ["job_conf", "vars", "copy"];
/// Enough of a file to tell a history by, and the most that is read to tell a listing.
const START_BYTES: u64 = 1 << 16;
const LISTING_BYTES: usize = 16 << 20;

/// Write the site file, allot.yml, for a Galaxy folder, an Ansible repository, Helm values or a cluster's exports
///
/// It asks nothing, says what it could not work out, and never overwrites. Given the output of `sinfo` and `sacct`, or
/// finding only those, it also writes first rules, which change nothing.
#[derive(clap::Args)]
pub struct Args {
    /// A listing of nodes and job histories, in any order
    #[arg(value_name = "EXPORT", value_hint = clap::ValueHint::FilePath, conflicts_with_all = FOR_GALAXY)]
    exports: Vec<String>,
    /// A scheduler's listing of its nodes
    #[arg(long, value_name = "LISTING", value_hint = clap::ValueHint::FilePath, conflicts_with_all = FOR_GALAXY)]
    nodes: Option<String>,
    /// Past jobs
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = clap::ValueHint::FilePath, conflicts_with_all = FOR_GALAXY)]
    history: Vec<String>,
    /// The file that lists the rules, where several do
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    job_conf: Option<String>,
    /// A further file of variables for templates. May be repeated
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    vars: Vec<String>,
    /// A local copy of the rules that a URL gives. May be repeated
    #[arg(long, value_name = "[URL=]PATH")]
    copy: Vec<String>,
    /// Print what would be written, and write nothing
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args) -> Outcome {
    if !args.print && Path::new(FILE_NAME).symlink_metadata().is_ok() {
        let help = "edit it, or see what would be written with `--print`";
        return Err(Failure::with_help(format_args!("`{FILE_NAME}` is already here"), help));
    }
    let (mut histories, listings): (Vec<String>, Vec<String>) =
        args.exports.into_iter().partition(|path| is_history(path));
    histories.extend(args.history);
    let listings: Vec<String> = listings.into_iter().chain(args.nodes).collect();
    if !listings.is_empty() || !histories.is_empty() {
        return first_rules(&listings, &histories, args.print);
    }
    let copies =
        args.copy.iter().map(|copy| copy.rsplit_once('=').filter(|_| files::is_url(copy)).map_or(&**copy, |it| it.1));
    for path in args.job_conf.iter().chain(&args.vars).map(String::as_str).chain(copies) {
        files::open(path)?;
    }
    let read = |path: &str| Path::new(path).is_file().then(|| files::read_text(path, limits::RULE_BYTES).ok())?;
    let wishes = Wishes { job_conf: args.job_conf, vars: args.vars, copies: args.copy };
    let paths = paths();
    let draft = match site::draft(&Folder::new(paths.clone(), &read), &wishes) {
        Ok(draft) => draft,
        Err((why, help)) => {
            let near = paths.into_iter().filter(|path| wishes.job_conf.is_none() && path.matches('/').count() <= 1);
            let (histories, mut listings): (Vec<String>, Vec<String>) = near.partition(|path| is_history(path));
            listings.retain(|path| {
                Path::new(path).is_file()
                    && files::read_text(path, LISTING_BYTES).is_ok_and(|text| FirstRules::is_listing(&text))
            });
            if listings.is_empty() && histories.is_empty() {
                return Err(Failure::with_help(
                    why,
                    format_args!("{help}; for a cluster, give the output of `sinfo` and `sacct`"),
                ));
            }
            return first_rules(&listings, &histories, args.print);
        }
    };
    if args.print {
        output::print(&draft.text)?;
    } else {
        replace::write_atomically(FILE_NAME, &draft.text)?;
        output::note(format_args!("wrote {FILE_NAME}: {}", draft.summary));
    }
    draft.notes.iter().for_each(output::remark);
    Ok(Answer::Yes)
}

fn is_history(path: &str) -> bool {
    let (mut start, file) = (Vec::new(), Path::new(path).is_file().then(|| File::open(path)));
    file.is_some_and(|file| file.and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok())
        && FirstRules::is_history(&start)
}

fn first_rules(listings: &[String], histories: &[String], only_prints: bool) -> Outcome {
    if listings.iter().chain(histories).any(|path| path == "-") {
        return Err(Failure::with_help("the site file cannot name standard input", "save the export as a file"));
    }
    if let [one, other, ..] = listings {
        let help = "a site has one listing of nodes: name it with `--nodes`, and the histories with `--history`";
        return Err(Failure::with_help(format_args!("neither `{one}` nor `{other}` is a job history"), help));
    }
    let nodes = listings.first().map(|path| history_files::listing(path)).transpose()?;
    let progress = Progress::of_files(histories.iter());
    let history = (!histories.is_empty())
        .then(|| history_files::read(histories, HistoryReader::new(None).for_queue(), &progress));
    let site = Engine::default().call(FirstRules { nodes, history: history.transpose()? })?;
    progress.finish();
    let [rules, _] = &site.files;
    if only_prints {
        site.files.iter().try_for_each(|file| output::print(format_args!("--- # {}\n{}", file.name, file.text)))?;
    } else if Path::new(&rules.name).symlink_metadata().is_ok() {
        let help = "run `allot init` without the exports, and add them to the site file as `nodes` and `history`";
        return Err(Failure::with_help(format_args!("`{}` is already here", rules.name), help));
    } else {
        site.files.iter().try_for_each(|file| replace::write_atomically(&file.name, &file.text))?;
        output::note(format_args!("wrote {FILE_NAME} and {}: {}", rules.name, site.summary));
    }
    site.notes.iter().for_each(output::remark);
    Ok(Answer::Yes)
}

fn paths() -> Vec<String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || NOT_SEARCHED.contains(&&*name))
    };
    let entries = WalkDir::new(".").into_iter().filter_entry(is_searched);
    let entries = entries.filter_map(|entry| entry.map_err(output::warning).ok());
    let name =
        |entry: DirEntry| Some(Vec::from_iter(entry.path().to_str()?.split(std::path::is_separator).skip(1)).join("/"));
    entries.filter(|entry| !entry.file_type().is_dir()).filter_map(name).collect()
}
