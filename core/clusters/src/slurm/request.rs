//! A request as Slurm's controller holds it, under the names that a `job_submit` script sees.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::tres::{Item, Tres};

/// Slurm plans with a year for a job that has no time limit.
pub const UNLIMITED_MINUTES: u64 = 365 * 24 * 60;
const INFINITE: u64 = u32::MAX as u64;

/// How one kind of field is read from the plug-in and written back to it.
trait Field: PartialEq {
    fn read(data: &Data) -> Self;
    fn write(&self) -> Data;
}

impl Field for Option<u64> {
    fn read(data: &Data) -> Self {
        data.as_f64().map(|number| number as u64)
    }

    fn write(&self) -> Data {
        self.map_or(Data::Null, integer)
    }
}

impl Field for Option<String> {
    fn read(data: &Data) -> Self {
        data.as_str().filter(|text| !text.is_empty()).map(String::from)
    }

    fn write(&self) -> Data {
        self.as_deref().unwrap_or_default().into()
    }
}

impl Field for Tres {
    fn read(data: &Data) -> Self {
        Self(data.as_str().unwrap_or_default().into())
    }

    fn write(&self) -> Data {
        self.0.as_str().into()
    }
}

pub fn integer(number: u64) -> Data {
    Data::Int(number.try_into().unwrap_or(i64::MAX))
}

/// A count that Slurm takes as not given when it is 0.
pub fn given(count: Option<u64>) -> Option<u64> {
    count.filter(|count| *count > 0)
}

macro_rules! request {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Request {
            $($(#[$doc])* pub $name: $kind,)*
        }

        impl Request {
            /// Lays the fields that `fields` has over its own.
            pub fn with(mut self, fields: &Data) -> Self {
                // Slurm keeps both amounts in one field.
                if fields.get("min_mem_per_node").or(fields.get("min_mem_per_cpu")).is_some() {
                    (self.min_mem_per_node, self.min_mem_per_cpu) = (None, None);
                }
                $(if let Some(data) = fields.get(stringify!($name)) {
                    self.$name = Field::read(data);
                })*
                self
            }

            /// The fields to assign, to make this request of `before`.
            pub fn changes(&self, before: &Self) -> Vec<(&'static str, Data)> {
                let mut changes = Vec::new();
                $(if self.$name != before.$name {
                    changes.push((stringify!($name), self.$name.write()));
                })*
                changes.retain(|(_, value)| *value != Data::Null);
                changes
            }
        }
    };
}

request! {
    name: Option<String>,
    comment: Option<String>,
    account: Option<String>,
    qos: Option<String>,
    partition: Option<String>,
    features: Option<String>,
    exc_nodes: Option<String>,
    req_nodes: Option<String>,
    min_nodes: Option<u64>,
    max_nodes: Option<u64>,
    num_tasks: Option<u64>,
    ntasks_per_node: Option<u64>,
    /// Tasks for each GPU.
    ntasks_per_tres: Option<u64>,
    ntasks_per_core: Option<u64>,
    sockets_per_node: Option<u64>,
    cpus_per_task: Option<u64>,
    /// `--mincpus`, which sbatch raises to `--cpus-per-task`.
    pn_min_cpus: Option<u64>,
    /// Over the whole job.
    min_cpus: Option<u64>,
    cpus_per_tres: Tres,
    /// MiB, as are the next two. 0 is all of the node's memory.
    min_mem_per_node: Option<u64>,
    min_mem_per_cpu: Option<u64>,
    mem_per_tres: Tres,
    tres_per_job: Tres,
    tres_per_node: Tres,
    tres_per_socket: Tres,
    tres_per_task: Tres,
    /// Minutes, as is the next.
    time_limit: Option<u64>,
    time_min: Option<u64>,
    /// 0 is `--exclusive`.
    shared: Option<u64>,
    bitflags: Option<u64>,
}

impl Request {
    pub fn is_exclusive(&self) -> bool {
        self.shared == Some(0)
    }

    pub fn minutes(&self) -> Option<u64> {
        self.time_limit.map(|minutes| if minutes == 0 || minutes >= INFINITE { UNLIMITED_MINUTES } else { minutes })
    }

    pub fn wants_all_memory(&self) -> bool {
        self.min_mem_per_node.or(self.min_mem_per_cpu) == Some(0)
    }

    pub fn gpu_lists(&self) -> [&Tres; 4] {
        [&self.tres_per_job, &self.tres_per_node, &self.tres_per_socket, &self.tres_per_task]
    }

    pub fn cards(&self) -> Vec<Item> {
        self.gpu_lists().iter().flat_map(|list| list.cards()).collect()
    }

    pub fn has_gpus(&self) -> bool {
        !self.cards().is_empty() || given(self.ntasks_per_tres).is_some()
    }

    /// The site's names for the types of card that it asks for.
    pub fn gpu_types(&self) -> Vec<String> {
        let mut types: Vec<String> = Vec::new();
        for kind in self.cards().into_iter().filter_map(|item| item.kind) {
            if !types.contains(&kind) {
                types.push(kind);
            }
        }
        types
    }
}
