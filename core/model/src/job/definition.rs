//! The job, with its tool, user, inputs and request.

use allot_base::data::Data;
use allot_base::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub id: Option<i64>,
    /// In place of `id`, one that is no number, such as a UUID.
    pub text_id: Option<Str>,
    pub tool: Tool,
    /// `None` for an anonymous job.
    pub user: Option<User>,
    /// A mapping, or null when the job has none. `{$input: NAME}` stands for that input's dataset.
    pub params: Data,
    pub inputs: Vec<Input>,
    pub history_tags: Vec<Str>,
    pub state: Option<Str>,
    pub resource_params: Data,
    pub destination_params: Data,
    /// Microseconds since the Unix epoch.
    pub now: Option<i64>,
    pub request: Request,
    pub active: Vec<Held>,
    pub answers: Rc<[(Str, Data)]>,
}

impl Job {
    /// A number, text or null.
    pub fn any_id(&self) -> Data {
        any_id(self.id, &self.text_id)
    }

    /// Adds each of these answers that it has none of its own for.
    pub fn add_answers(&mut self, answers: &[(Str, Data)]) {
        if !answers.is_empty() {
            let lacking = answers.iter().filter(|(name, _)| self.answers.iter().all(|(own, _)| own != name));
            self.answers = self.answers.iter().chain(lacking).cloned().collect();
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tool {
    pub id: Str,
    pub version: Option<Str>,
    pub tool_type: Option<Str>,
    pub uuid: Option<Str>,
    /// Galaxy's resource requirements, such as `cores_min` and `ram_min` (MiB).
    pub requirements: Vec<(Str, f64)>,
    pub requires_galaxy_python_environment: bool,
}

impl Tool {
    /// The stated version, or else the end of a Tool Shed id.
    pub fn version(&self) -> &str {
        self.version.as_deref().unwrap_or_else(|| self.id.rsplit_once('/').map_or("1.0.0", |(_, last)| last))
    }

    /// Whether no version is stated, and the id is a Tool Shed's without its last part: `HOST/repos/OWNER/REPO/NAME`.
    pub fn lacks_version(&self) -> bool {
        let is_shed_id_with_version = || self.id.rsplit('/').nth(4) == Some("repos") && !self.id.ends_with('/');
        self.version.is_none() && !is_shed_id_with_version() && self.id.split('/').skip(1).any(|part| part == "repos")
    }

    pub fn tool_type(&self) -> &str {
        self.tool_type.as_deref().unwrap_or("default")
    }

    /// The text that `tools:` patterns are matched against. A user-defined tool goes by its uuid, so that it cannot
    /// take another tool's rules by copying its id.
    pub fn matching_id(&self) -> Str {
        match &self.uuid {
            Some(uuid) => format!("{}-{uuid}", self.tool_type()).into(),
            None if self.id.is_empty() => "unknown_tool_id".into(),
            None => self.id.clone(),
        }
    }

    /// What the tool's own requirements give for a rule key: `cores`, `mem`, `gpus` or their `max_` forms.
    pub fn provided(&self, key: &str) -> Option<f64> {
        let (requirement, unit) = match key {
            "cores" => ("cores_min", 1.0),
            "max_cores" => ("cores_max", 1.0),
            "mem" => ("ram_min", 1024.0),
            "max_mem" => ("ram_max", 1024.0),
            "gpus" => ("cuda_device_count_min", 1.0),
            "max_gpus" => ("cuda_device_count_max", 1.0),
            _ => return None,
        };
        self.requirements.iter().rev().find(|(name, _)| name == requirement).map(|(_, amount)| amount / unit)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct User {
    pub id: Option<i64>,
    /// In place of `id`, one that is no number.
    pub text_id: Option<Str>,
    pub email: Str,
    pub username: Option<Str>,
    /// The whole of Galaxy's `all_roles()`, in order.
    pub roles: Vec<Str>,
    pub preferences: Data,
    /// The names of the user's Unix groups. `None` leaves `user.groups` to the live host.
    pub groups: Option<Vec<Str>>,
}

impl User {
    /// A number, text or null.
    pub fn any_id(&self) -> Data {
        any_id(self.id, &self.text_id)
    }
}

fn any_id(number: Option<i64>, text: &Option<Str>) -> Data {
    number.map(Data::Int).or_else(|| text.clone().map(Data::Str)).unwrap_or_default()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub name: Option<Str>,
    /// The size in bytes.
    pub size: i64,
    pub extension: Option<Str>,
    pub id: Option<i64>,
    pub object_store_id: Option<Str>,
    pub metadata: Data,
}

/// What the submitter asked for. Each amount is a number or null.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// For each task.
    pub cores: Data,
    /// GiB on each node.
    pub mem: Data,
    /// On each node.
    pub gpus: Data,
    /// Seconds.
    pub walltime: Data,
    /// In any form that the rule key `accelerator` takes.
    pub accelerator: Data,
    /// Boxed, since most jobs have none of it.
    pub cluster: Option<Box<ClusterRequest>>,
}

/// The keys of `request` that a cluster's own users give. Each is null where it was not given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterRequest {
    pub nodes: Data,
    pub tasks: Data,
    pub total_cores: Data,
    /// GiB.
    pub total_mem: Data,
    pub total_gpus: Data,
    pub exclusive: Data,
    pub partition: Data,
    pub account: Data,
    pub qos: Data,
}

impl Request {
    pub fn is_empty(&self) -> bool {
        let Self { cores, mem, gpus, walltime, accelerator, cluster } = self;
        cluster.is_none() && [cores, mem, gpus, walltime, accelerator].iter().all(|part| matches!(part, Data::Null))
    }

    /// Each key of the document, with its value as it was given.
    pub fn entries(&self) -> Vec<(&'static str, &Data)> {
        let Self { cores, mem, gpus, walltime, accelerator, cluster } = self;
        let mut entries =
            vec![("cores", cores), ("mem", mem), ("gpus", gpus), ("walltime", walltime), ("accelerator", accelerator)];
        if let Some(cluster) = cluster {
            entries.extend([
                ("nodes", &cluster.nodes),
                ("tasks", &cluster.tasks),
                ("total_cores", &cluster.total_cores),
                ("total_mem", &cluster.total_mem),
                ("total_gpus", &cluster.total_gpus),
                ("exclusive", &cluster.exclusive),
                ("partition", &cluster.partition),
                ("account", &cluster.account),
                ("qos", &cluster.qos),
            ]);
        }
        entries
    }

    /// What rule code reads as `job.request.KEY`. A total that was not given is worked out from its parts.
    pub fn get(&self, key: &str) -> Data {
        let entries = self.entries();
        let given = |key: &str| entries.iter().find(|(name, _)| *name == key).map_or(&Data::Null, |(_, value)| *value);
        let (each, count) = match (key, given(key)) {
            ("total_cores", Data::Null) => (&self.cores, given("tasks")),
            ("total_mem", Data::Null) => (&self.mem, given("nodes")),
            ("total_gpus", Data::Null) => (&self.gpus, given("nodes")),
            (_, value) => return value.clone(),
        };
        each.as_f64().map_or(Data::Null, |each| number(each * count.as_f64().unwrap_or(1.0)))
    }
}

/// What one of the user's running jobs holds in a pool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Held {
    pub pool: Str,
    pub cores: f64,
    pub mem: f64,
    pub gpus: f64,
    pub oversize: bool,
}

pub(super) fn number(number: f64) -> Data {
    if number as i64 as f64 == number { Data::Int(number as i64) } else { Data::Float(number) }
}
