//! `allot fmt`, which TPV calls `format`.

use std::time::Duration;

use allot_core::api::{Engine, Format, TextFile};
use allot_core::limits;
use allot_core::source::is_template;

use crate::failure::{Failure, Outcome};
use crate::replace::{self, Rewritten};
use crate::site_file::{self, SiteFile};
use crate::{files, output};

const URL_TIMEOUT: Duration = Duration::from_secs(30);

/// Tidy rule files, keeping every comment and every decision
#[derive(clap::Args)]
#[command(after_help = "With neither flag, the one file that is given is printed, as `tpv format` does.")]
pub struct Args {
    /// Rule files (`-` is stdin) [default: the site's own, but for templates]
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// The site file [default: allot.yml, in this folder or the nearest above]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, conflicts_with = "files")]
    site: Option<String>,
    /// Change the files in place
    #[arg(short, long)]
    write: bool,
    /// Only name the files that are not tidy, with status 1 if there are any
    #[arg(long, conflicts_with = "write")]
    check: bool,
}

pub fn run(mut args: Args) -> Outcome {
    let mut own = Vec::new();
    for source in SiteFile::unless_given(&args.files, args.site.as_deref())?.site.rules {
        match &source.file.path {
            path if files::is_url(path) => {}
            path if is_template(path) || !source.at.is_empty() => {
                output::remark(format_args!("`{path}` is left alone, since it is more than plain rules"));
            }
            _ => own.push(source.file),
        }
    }
    args.files = site_file::required(&args.files, &own, ["rule file to tidy was", "name one", "rules"])?;
    if args.files.len() > 1 && !args.write && !args.check {
        return Err(Failure::with_help("only one file can be printed", "give `--write` or `--check`"));
    }
    if let Some(path) = args.files.iter().find(|path| args.write && (*path == "-" || files::is_url(path))) {
        return Err(Failure::with_help(format_args!("`{path}` cannot be changed in place"), "drop `--write`"));
    }
    let (mut untidy, mut last_failure) = (Vec::new(), None::<Failure>);
    for path in &args.files {
        match tidy_one(&args, path) {
            Ok(file) => untidy.extend((file.new != file.old).then_some(file)),
            Err(failure) => last_failure.replace(failure).iter().for_each(Failure::report),
        }
    }
    if args.write {
        match replace::rewrite_all(&untidy) {
            Ok(()) => untidy.iter().for_each(|file| output::note(format_args!("tidied {}", file.path))),
            Err(failure) => last_failure.replace(failure).iter().for_each(Failure::report),
        }
    }
    last_failure.map_or(Ok((!args.check || untidy.is_empty()).into()), Err)
}

fn tidy_one(args: &Args, path: &str) -> Outcome<Rewritten> {
    let (name, old) = (files::display_name(path), files::fetch_text(path, limits::RULE_BYTES, URL_TIMEOUT)?);
    let new = Engine::default().call(Format { file: TextFile::new(name, &old) })?;
    if !args.write && !args.check {
        output::print(&new)?;
    } else if new != old && args.check {
        output::print(format_args!("not tidy: {name}\n"))?;
    }
    Ok(Rewritten { path: path.to_owned(), old, new })
}
