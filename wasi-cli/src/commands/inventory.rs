//! `allot inventory`.

use allot_core::api::{Engine, ReadInventory};

use crate::failure::{Answer, Outcome};
use crate::site_file::{self, SiteFile};
use crate::{history_files, output};

const EXAMPLES: &str = "\
It tells by itself which listing it is given:
  scontrol show nodes | allot inventory -
  sinfo -N -o '%N|%P|%c|%m|%G|%f|%l' | allot inventory -
  condor_status -json | allot inventory -
  kubectl get nodes -o json | allot inventory -
  nvidia-smi --query-gpu=name,memory.total,compute_cap --format=csv | allot inventory -";

/// Turn a scheduler's listing of its machines into a destination's `nodes`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The listing (`-` is stdin) [default: the site file's `nodes`]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: Option<String>,
    /// The site file [default: allot.yml, in this folder or the nearest above]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, conflicts_with = "file")]
    site: Option<String>,
    /// Print a rule file that gives the nodes to this destination, to load after the others
    #[arg(long, value_name = "ID", conflicts_with = "format")]
    destination: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "yaml")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub fn run(args: Args) -> Outcome {
    let site = SiteFile::unless_given(args.file.as_slice(), args.site.as_deref())?.site;
    let path =
        &site_file::required(args.file.as_slice(), site.nodes.as_slice(), ["listing was", "name its file", "nodes"])?
            [0];
    let listing = history_files::listing(path)?;
    let nodes = Engine::default().call(ReadInventory { listing, destination: args.destination })?;
    nodes.inventory.warnings.iter().for_each(|warning| output::warning(&warning.message));
    match args.format {
        Format::Json => output::print_json(&nodes.inventory)?,
        Format::Yaml => output::print(nodes.text)?,
    }
    Ok(Answer::Yes)
}
