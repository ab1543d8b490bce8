//! Slurm's options in the dialect of slurm-drmaa, for a destination's `native_specification`.

use allot_base::prelude::*;

use super::carry_slurm::Flag;
use super::draft::Draft;
use super::settings::SlurmGpus;

/// `options` gives the job as `sbatch` takes it.
pub fn line(draft: &mut Draft, options: fn(&mut Draft) -> Vec<Flag>) -> String {
    // It has no `--gpus`, and for a job of one task `--gres` says the same.
    draft.settings.slurm_gpus = Some(SlurmGpus::Gres);
    let flags = options(draft);
    flags.into_iter().filter_map(|flag| word(draft, flag)).collect::<Vec<_>>().join(" ")
}

fn word(draft: &mut Draft, (name, value): Flag) -> Option<String> {
    let Some(value) = value else { return Some(format!("--{name}")) };
    if value.contains(|c: char| c.is_whitespace() || matches!(c, '=' | '"' | '\'')) {
        draft.cannot(format!(
            "slurm-drmaa knows no quoting, so it cannot take `{}` for `--{name}`",
            value.escape_debug()
        ));
        return None;
    }
    let value = match name {
        "mem" => draft.mebibytes()?.to_string(),
        "time" => draft
            .walltime()
            .map(|seconds| seconds.div_ceil(60))
            .map(|all| format!("{}:{:02}:00", all / 60, all % 60))?,
        "gres" => format!("{}{value}", gres_prefix(draft)),
        _ => value,
    };
    Some(format!("--{name}={value}"))
}

/// `sbatch` adds this by itself. slurm-drmaa does not, and Slurm refuses or ignores a GRES without it.
fn gres_prefix(draft: &mut Draft) -> &'static str {
    match draft.job.slurm_version {
        Some(version) if version >= (23, 11) => "gres/",
        Some(version) if version < (21, 8) => "",
        Some(_) => "gres:",
        None => {
            let message = "the GPUs are asked for as Slurm 21.08 to 23.02 takes them through slurm-drmaa, and other \
                           versions differ: give the destination `render: {slurm_version: ...}`";
            draft.warn("slurm-version-assumed", message);
            "gres:"
        }
    }
}
