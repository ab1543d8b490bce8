//! `allot tools`.

use std::fmt::Write;

use allot_core::tools::Summary;

use crate::failure::Outcome;
use crate::site_file::{self, SiteFile};
use crate::{output, tool_args};

const EXAMPLES: &str = "\
Examples:
  allot tools galaxy/tools/ tool-lists/
  allot tools fold.xml --params
  curl 'https://galaxy.example.org/api/tools?in_panel=false' | allot tools -

The exit status is 1 if a file in a folder had to be left out.";

/// List the tools in Galaxy's XML files, listings and lock files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Tool XML, a saved `/api/tools`, an Ephemeris lock file, or a folder of them (`-` is stdin)
    /// [default: the site file's `tools`]
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,
    /// The site file [default: allot.yml, in this folder or the nearest above]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, conflicts_with = "paths")]
    site: Option<String>,
    /// List each tool's parameters too, as JSON always does
    #[arg(long)]
    params: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Outcome {
    let site = SiteFile::unless_given(&args.paths, args.site.as_deref())?.site;
    let paths = site_file::required(&args.paths, &site.tools, ["tools were", "name their files or folders", "tools"])?;
    let (catalogue, left_out) = tool_args::read(&paths)?;
    let tools = catalogue.summaries();
    match args.format {
        Format::Json => output::print_json(&tools)?,
        Format::Text => output::print(tools.iter().map(|tool| lines(tool, args.params)).collect::<String>())?,
    }
    Ok((left_out == 0).into())
}

fn lines(tool: &Summary, shows_params: bool) -> String {
    let mut text = tool.id.to_string();
    let _ = match (&tool.version, &tool.tool_type) {
        (_, None) => write!(text, "  (a repository)"),
        (Some(version), _) if !tool.id.ends_with(&format!("/{version}")) => write!(text, "  {version}"),
        _ => Ok(()),
    };
    text.extend(tool.tool_type.iter().filter(|it| **it != "default").map(|it| format!("  {it}")));
    for parameter in tool.params.iter().filter(|_| shows_params) {
        let options = parameter.options.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", ");
        let _ = write!(
            text,
            "\n  {}  {}{}{options}",
            parameter.path,
            parameter.kind,
            if options.is_empty() { "" } else { ": " }
        );
    }
    text.replace(|it: char| it.is_control() && it != '\n', "\u{fffd}") + "\n"
}
