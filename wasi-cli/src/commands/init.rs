//! `allot init`.

use std::path::Path;

use allot_core::limits;
use allot_core::site::{self, FILE_NAME, Folder, Wishes};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Answer, Failure, Outcome};
use crate::{files, output, replace};

/// A Galaxy folder keeps its datasets and its packages in these.
const NOT_SEARCHED: [&str; 5] = ["database", "node_modules", "site-packages", "test-data", "__pycache__"];

/// Write the site file, allot.yml, for a Galaxy folder, an Ansible repository or Helm values
///
/// It asks nothing, says what it could not work out, and never overwrites.
#[derive(clap::Args)]
pub struct Args {
    /// The file that lists the rules, where several do
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    job_conf: Option<String>,
    /// A further file of variables for templates. May be repeated
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    vars: Vec<String>,
    /// A local copy of the rules that a URL gives. May be repeated
    #[arg(long, value_name = "[URL=]PATH")]
    copy: Vec<String>,
    /// Print the site file, and write nothing
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args) -> Outcome {
    if !args.print && Path::new(FILE_NAME).symlink_metadata().is_ok() {
        let help = "edit it, or see what would be written with `--print`";
        return Err(Failure::with_help(format_args!("`{FILE_NAME}` is already here"), help));
    }
    let copies =
        args.copy.iter().map(|copy| copy.rsplit_once('=').filter(|_| files::is_url(copy)).map_or(&**copy, |it| it.1));
    for path in args.job_conf.iter().chain(&args.vars).map(String::as_str).chain(copies) {
        files::open(path)?;
    }
    let read = |path: &str| Path::new(path).is_file().then(|| files::read_text(path, limits::RULE_BYTES).ok())?;
    let wishes = Wishes { job_conf: args.job_conf, vars: args.vars, copies: args.copy };
    let draft =
        site::draft(&Folder::new(paths(), &read), &wishes).map_err(|(why, help)| Failure::with_help(why, help))?;
    if args.print {
        output::print(&draft.text)?;
    } else {
        replace::write_atomically(FILE_NAME, &draft.text)?;
        output::note(format_args!("wrote {FILE_NAME}: {}", draft.summary));
    }
    draft.notes.iter().for_each(output::remark);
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
