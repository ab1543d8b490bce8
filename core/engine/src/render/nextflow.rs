//! Nextflow. Only some executors read `accelerator`; the grid ones ignore it in silence and need `clusterOptions`.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Container, Vendor};

use super::draft::{Draft, text};
use super::settings::Executor;
use super::{carry_slurm, container, google, htcondor, kubernetes, quote, slurm};

/// A directive and its Groovy source.
type Directive = (&'static str, String);

pub fn config(draft: &mut Draft) -> (String, Data) {
    let directives = directives(draft);
    draft.leave_out_env();
    let lines = |indent: &str| -> String {
        directives.iter().map(|(name, value)| format!("{indent}{name} = {value}\n")).collect()
    };
    let body = match draft.name() {
        Some(name) => {
            format!("    withName: {} {{\n{}    }}\n", quote::groovy(&quote::pattern(name)), lines("        "))
        }
        None => lines("    "),
    };
    (format!("process {{\n{body}}}\n"), Data::map(directives.into_iter().map(|(name, value)| (name, text(value)))))
}

fn directives(draft: &mut Draft) -> Vec<Directive> {
    let executor = draft.settings.executor.or_else(|| Executor::of_runner(draft.job.runner.as_deref()?));
    let cores = match executor {
        Some(executor @ (Executor::Awsbatch | Executor::Azurebatch | Executor::Hq | Executor::Local)) => {
            draft.cores_for_exclusive(&format!("the `{}` executor has no word for it", executor.name()))
        }
        _ => None,
    };
    let own = executor.map(|executor| for_executor(draft, executor)).unwrap_or_default();
    let common = [
        ("executor", executor.map(|executor| quote::groovy(executor.name()))),
        ("queue", queue(draft, executor).map(|queue| quote::groovy(&queue))),
        ("cpus", cores.or(draft.whole_cores()).map(|cores| cores.to_string())),
        ("memory", draft.mebibytes().map(|mem| format!("'{mem} MB'"))),
        ("time", draft.walltime().map(|seconds| format!("'{}m'", seconds.div_ceil(60)))),
    ];
    let mut all: Vec<Directive> = common.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    match executor {
        Some(executor) => {
            // A script reads `task.accelerator` to choose its program, also where the executor ignores it.
            if draft.demand.wants_gpus() && !own.iter().any(|(name, _)| *name == "accelerator") {
                all.push(accelerator(draft.demand.whole_gpus(), None));
            }
            all.extend(own);
            all.extend(container_options(draft, executor).map(|options| ("containerOptions", options)));
        }
        None if draft.demand.wants_gpus() || draft.demand.exclusive => draft.cannot(format!(
            "GPUs and `exclusive` are written differently for each executor, and the runner `{}` names none (set \
             `executor`)",
            draft.job.runner.as_deref().unwrap_or_default().escape_debug()
        )),
        None => {}
    }
    all
}

fn queue(draft: &mut Draft, executor: Option<Executor>) -> Option<String> {
    let queues = draft.queues();
    let queue = if executor == Some(Executor::Slurm) { queues.join(",") } else { (*queues.first()?).into() };
    match executor {
        Some(Executor::Condor) => None,
        Some(executor @ (Executor::K8s | Executor::GoogleBatch | Executor::Hq | Executor::Local)) => {
            let remedy = if executor == Executor::K8s { ": set `k8s.namespace` for the whole run" } else { "" };
            let message = format!("the `{}` executor has no queues, so `queue` is left out{remedy}", executor.name());
            draft.warn("queue-not-written", message);
            None
        }
        // Nextflow copies it into the job's header as it is.
        _ if quote::is_made_of(&queue, "_-.,@:/") => Some(queue),
        Some(Executor::Slurm) => draft.one_line("the queue", &queue).map(quote::sbatch),
        _ => {
            draft.cannot(format!("Nextflow would hand the queue `{}` to the scheduler unquoted", queue.escape_debug()));
            None
        }
    }
}

fn for_executor(draft: &mut Draft, executor: Executor) -> Vec<Directive> {
    let cluster_options =
        |options: String| if options.is_empty() { vec![] } else { vec![("clusterOptions", quote::groovy(&options))] };
    match executor {
        Executor::Slurm => cluster_options(carry_slurm::line(&slurm::options_for_nextflow(draft))),
        // A string would be split at `;`, which a list is not.
        Executor::Condor => {
            let commands = htcondor::commands_for_nextflow(draft).into_iter();
            let lines: Vec<Data> = commands.map(|(command, value)| text(format!("{command} = {value}"))).collect();
            if lines.is_empty() { vec![] } else { vec![("clusterOptions", literal(&Data::list(lines)))] }
        }
        Executor::Pbs | Executor::Pbspro | Executor::Lsf | Executor::Sge => {
            cluster_options(grid_options(draft, executor))
        }
        Executor::K8s => pod_directives(draft),
        // Each task has a machine of its own, so `exclusive` holds already.
        Executor::GoogleBatch => google::machine(draft).map_or_else(Vec::new, |machine| {
            let machine_type = ("machineType", quote::groovy(&machine.machine_type));
            vec![accelerator(machine.gpus, Some(machine.accelerator)), machine_type]
        }),
        Executor::Awsbatch | Executor::Hq | Executor::Local | Executor::Azurebatch => {
            let Some(count) = draft.whole_gpus() else { return vec![] };
            if executor == Executor::Azurebatch {
                return gpu_pool(draft);
            }
            draft.require_any_card(&format!("the `{}` executor takes only a count", executor.name()));
            if executor == Executor::Local {
                let message = "the `local` executor shares out GPUs only from Nextflow 26.10, and only with \
                               CUDA_VISIBLE_DEVICES or its like set; otherwise every task lands on the first card";
                draft.warn("accelerator-may-be-ignored", message);
            }
            vec![accelerator(count, None)]
        }
    }
}

/// Azure Batch ignores `accelerator`. A task has its node's cards to itself only by taking all of its cores.
fn gpu_pool(draft: &mut Draft) -> Vec<Directive> {
    let has_only_gpus = draft.any_card_will_do() && draft.job.nodes.iter().all(|verdict| verdict.node.gpus > 0);
    if !(draft.demand.exclusive && draft.demand.queue.is_some() && has_only_gpus) {
        draft.cannot(
            "the `azurebatch` executor ignores `accelerator` (name a GPU pool as `queue`, list its `nodes`, and make \
             the job `exclusive`)",
        );
    }
    Vec::new()
}

/// With `request` alone no limit is set, which Kubernetes refuses.
fn accelerator(count: u64, kind: Option<&str>) -> Directive {
    let kind = kind.map(|kind| format!(", type: {}", quote::groovy(kind))).unwrap_or_default();
    ("accelerator", format!("[request: {count}, limit: {count}{kind}]"))
}

/// Here the accelerator's type is the resource's name, and the model is chosen through `pod`.
fn pod_directives(draft: &mut Draft) -> Vec<Directive> {
    let gpus = kubernetes::gpus(draft);
    let (label, value) = kubernetes::OWN_LABEL;
    let mut options = vec![Data::map([("label", text(label)), ("value", text(value))])];
    options.extend(gpus.as_ref().map(|gpus| Data::map([("toleration", gpus.toleration())])));
    options.extend(kubernetes::affinity(draft, gpus.as_ref()).map(|affinity| Data::map([("affinity", affinity)])));
    let request = gpus.map(|gpus| accelerator(gpus.count, Some(&gpus.resource)));
    request.into_iter().chain([("pod", literal(&Data::list(options)))]).collect()
}

fn grid_options(draft: &mut Draft, executor: Executor) -> String {
    draft.require_any_card(&format!("the `{}` executor's names for cards are each site's own", executor.name()));
    let (gpus, cores) = (draft.whole_gpus(), draft.whole_cores().unwrap_or(1));
    let alone = |option: &str| draft.demand.exclusive.then(|| option.to_string());
    let options = match executor {
        // Any `-l` makes Nextflow drop `cpus` and `memory`, so the whole `select` is written.
        Executor::Pbspro if gpus.is_some() || draft.demand.exclusive => {
            let mem = draft.mebibytes().map(|mem| format!(":mem={mem}mb")).unwrap_or_default();
            let gpus = gpus.map(|count| format!(":ngpus={count}")).unwrap_or_default();
            [Some(format!("-l select=1:ncpus={cores}{mem}{gpus}")), alone("-l place=excl")]
        }
        Executor::Pbs => [gpus.map(|count| format!("-l nodes=1:ppn={cores}:gpus={count}")), alone("-n")],
        Executor::Lsf => [gpus.map(|count| format!("-gpu num={count}")), alone("-x")],
        _ => [gpus.map(|count| format!("-l gpu={count}")), alone("-l exclusive=true")],
    };
    let site_resource = match executor {
        Executor::Pbspro => Some("ngpus"),
        Executor::Sge => Some("gpu"),
        _ => None,
    };
    if let Some(name) = site_resource.filter(|_| gpus.is_some()) {
        draft
            .warn("site-resource", format!("`{name}` is a resource that the site must have defined and made to count"));
    }
    options.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The cloud and Kubernetes executors hand the card to the container themselves.
fn container_options(draft: &mut Draft, executor: Executor) -> Option<String> {
    if !draft.demand.wants_gpus() || matches!(executor, Executor::K8s | Executor::GoogleBatch | Executor::Awsbatch) {
        return None;
    }
    let is_nvidia = matches!(draft.vendor(), None | Some(Vendor::Nvidia));
    let options = match draft.settings.container {
        Some(Container::Docker) if executor == Executor::Azurebatch && is_nvidia => "--gpus all".into(),
        Some(Container::Docker) => container::docker_inside_job(draft),
        Some(Container::Apptainer) => container::apptainer_flag(draft)?.into(),
        None => {
            let message =
                "if the process runs in a container, that needs the GPU too: set `container` to docker or apptainer";
            draft.warn("container-without-gpu", message);
            return None;
        }
    };
    Some(quote::groovy(&options))
}

fn literal(data: &Data) -> String {
    let entry = |(key, value): &(Str, Data)| {
        let key = if quote::is_variable_name(key) { key.to_string() } else { quote::groovy(key) };
        format!("{key}: {}", literal(value))
    };
    match data {
        Data::Str(text) => quote::groovy(text),
        Data::List(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) if entries.is_empty() => "[:]".into(),
        Data::Map(entries) => format!("[{}]", entries.iter().map(entry).collect::<Vec<_>>().join(", ")),
        scalar => scalar.to_string(),
    }
}
