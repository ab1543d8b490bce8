//! Google Cloud's machine types, of which only some can carry each GPU in each number.

use allot_base::prelude::*;
use allot_model::gpu::{Card, counted};

use super::draft::Draft;

/// GPUs, vCPUs and GiB.
type Shape = (u64, u64, u64);

enum Machines {
    /// Any N1 machine, up to these sizes.
    N1(&'static [Shape]),
    /// The card comes with the machine.
    Fixed(&'static [(&'static str, Shape)]),
}

/// In the order that they are offered: the cheap and common first.
const OFFERS: [(&str, Machines); 8] = [
    ("nvidia-tesla-t4", Machines::N1(&[(1, 48, 312), (2, 48, 312), (4, 96, 624)])),
    (
        "nvidia-l4",
        Machines::Fixed(&[
            ("g2-standard-4", (1, 4, 16)),
            ("g2-standard-8", (1, 8, 32)),
            ("g2-standard-12", (1, 12, 48)),
            ("g2-standard-16", (1, 16, 64)),
            ("g2-standard-32", (1, 32, 128)),
            ("g2-standard-24", (2, 24, 96)),
            ("g2-standard-48", (4, 48, 192)),
            ("g2-standard-96", (8, 96, 384)),
        ]),
    ),
    ("nvidia-tesla-p4", Machines::N1(&[(1, 24, 156), (2, 48, 312), (4, 96, 624)])),
    ("nvidia-tesla-p100", Machines::N1(&[(1, 16, 104), (2, 32, 208), (4, 96, 624)])),
    ("nvidia-tesla-v100", Machines::N1(&[(1, 12, 78), (2, 24, 156), (4, 48, 312), (8, 96, 624)])),
    (
        "nvidia-tesla-a100",
        Machines::Fixed(&[
            ("a2-highgpu-1g", (1, 12, 85)),
            ("a2-highgpu-2g", (2, 24, 170)),
            ("a2-highgpu-4g", (4, 48, 340)),
            ("a2-highgpu-8g", (8, 96, 680)),
            ("a2-megagpu-16g", (16, 96, 1360)),
        ]),
    ),
    (
        "nvidia-a100-80gb",
        Machines::Fixed(&[
            ("a2-ultragpu-1g", (1, 12, 170)),
            ("a2-ultragpu-2g", (2, 24, 340)),
            ("a2-ultragpu-4g", (4, 48, 680)),
            ("a2-ultragpu-8g", (8, 96, 1360)),
        ]),
    ),
    (
        "nvidia-h100-80gb",
        Machines::Fixed(&[
            ("a3-highgpu-1g", (1, 26, 234)),
            ("a3-highgpu-2g", (2, 52, 468)),
            ("a3-highgpu-4g", (4, 104, 936)),
            ("a3-highgpu-8g", (8, 208, 1872)),
        ]),
    ),
];

pub struct Machine {
    pub accelerator: &'static str,
    pub gpus: u64,
    pub machine_type: String,
}

/// The first card on offer that qualifies, on the smallest machine that holds the job.
pub fn machine(draft: &mut Draft) -> Option<Machine> {
    let count = draft.whole_gpus()?;
    let asked = (count, draft.whole_cores().unwrap_or(1), draft.mebibytes().unwrap_or(0));
    let offers = OFFERS.iter().filter(|(accelerator, _)| qualifies(draft, accelerator));
    let machines = offers.filter_map(|(accelerator, machines)| {
        let (gpus, machine_type) = machines.smallest(asked)?;
        Some(Machine { accelerator, gpus, machine_type })
    });
    let Some(machine) = machines.min_by_key(|machine| machine.gpus) else {
        draft.cannot(format!("no Google machine type that is known holds {}", draft.demand.describe()));
        return None;
    };
    if machine.gpus > count {
        let message = format!(
            "Google has no machine with {} of `{}` that holds the job, so it asks for {}",
            counted(count as f64, "card"),
            machine.accelerator,
            machine.gpus
        );
        draft.warn("gpus-rounded-up", message);
    }
    Some(machine)
}

fn qualifies(draft: &Draft, accelerator: &str) -> bool {
    let catalogue = &draft.job.catalogue;
    let Some(model) = catalogue.models().find(|model| model.google_name.as_deref() == Some(accelerator)) else {
        return false;
    };
    if draft.job.nodes.is_empty() {
        return Card::of(model).objections(&draft.demand.accelerator, 1.0, catalogue).is_empty();
    }
    let is_it =
        |card: &Card| card.has_type(accelerator) || (card.name.same_model(&model.parsed) && card.mem == model.mem);
    draft.wanted().iter().any(|seat| is_it(seat.card))
}

impl Machines {
    /// For GPUs, cores and MiB.
    fn smallest(&self, (gpus, cores, mib): Shape) -> Option<(u64, String)> {
        let holds = |shape: &Shape| shape.0 >= gpus && shape.1 >= cores && shape.2 * 1024 >= mib;
        match self {
            Self::Fixed(types) => {
                types.iter().find(|(_, shape)| holds(shape)).map(|(name, shape)| (shape.0, (*name).into()))
            }
            Self::N1(limits) => {
                limits.iter().find(|shape| holds(shape)).map(|shape| (shape.0, n1(cores, mib, shape.1)))
            }
        }
    }
}

fn n1(cores: u64, mib: u64, most_cores: u64) -> String {
    const STANDARD: u64 = 3840;
    const HIGH: u64 = 6656;
    let sizes = [2, 4, 8, 16, 32, 64, 96].into_iter().filter(|size| (cores..=most_cores).contains(size));
    let mut types = sizes.flat_map(|size| [("standard", size, STANDARD), ("highmem", size, HIGH)]);
    match types.find(|(_, size, per_core)| size * per_core >= mib) {
        Some((family, size, _)) => format!("n1-{family}-{size}"),
        // A custom machine has an even number of cores, each with 0.9 to 6.5 GiB, in steps of 256 MiB.
        None => {
            let cores = cores.max(mib.div_ceil(HIGH)).next_multiple_of(2);
            format!("custom-{cores}-{}", mib.max(cores * 1024).next_multiple_of(256))
        }
    }
}
