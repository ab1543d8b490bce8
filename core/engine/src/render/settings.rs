//! The targets, and the choices that a site or a command makes about their output.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Container, Fields, Invalid};
use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Slurm,
    Htcondor,
    Kubernetes,
    Nextflow,
    Toil,
    Docker,
    Apptainer,
}

impl Target {
    pub const ALL: [Self; 7] =
        [Self::Slurm, Self::Htcondor, Self::Kubernetes, Self::Nextflow, Self::Toil, Self::Docker, Self::Apptainer];

    pub fn name(self) -> &'static str {
        ["slurm", "htcondor", "kubernetes", "nextflow", "toil", "docker", "apptainer"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Slurm", "HTCondor", "Kubernetes", "Nextflow", "Toil", "Docker", "Apptainer"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }
}

/// The option that asks Slurm for GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlurmGpus {
    Gres,
    Gpus,
}

impl SlurmGpus {
    pub const NAMES: [(&str, Self); 2] = [("gres", Self::Gres), ("gpus", Self::Gpus)];
}

/// Nextflow's executors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    Slurm,
    Condor,
    Pbs,
    Pbspro,
    Lsf,
    Sge,
    K8s,
    GoogleBatch,
    Awsbatch,
    Azurebatch,
    Hq,
    Local,
}

impl Executor {
    pub const NAMES: [(&str, Self); 12] = [
        ("slurm", Self::Slurm),
        ("condor", Self::Condor),
        ("pbs", Self::Pbs),
        ("pbspro", Self::Pbspro),
        ("lsf", Self::Lsf),
        ("sge", Self::Sge),
        ("k8s", Self::K8s),
        ("google-batch", Self::GoogleBatch),
        ("awsbatch", Self::Awsbatch),
        ("azurebatch", Self::Azurebatch),
        ("hq", Self::Hq),
        ("local", Self::Local),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The executor that a destination's `runner` names, in Nextflow's spelling or Galaxy's.
    pub fn of_runner(runner: &str) -> Option<Self> {
        let runner = runner.to_ascii_lowercase().replace('_', "-");
        let name = match runner.as_str() {
            "htcondor" => "condor",
            "kubernetes" => "k8s",
            "gcp-batch" | "googlebatch" | "google" => "google-batch",
            "aws-batch" | "aws" => "awsbatch",
            "azure-batch" => "azurebatch",
            "torque" => "pbs",
            other => other,
        };
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, executor)| *executor)
    }
}

/// A destination's `render` key, or the flags that sit over it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Leave out what cannot be expressed, with a warning.
    pub lossy: Option<bool>,
    pub slurm_gpus: Option<SlurmGpus>,
    /// By default, the one that the destination's `runner` names.
    pub executor: Option<Executor>,
    /// The engine that Nextflow starts containers with.
    pub container: Option<Container>,
    /// The Pod's image.
    pub image: Option<Str>,
}

impl Settings {
    pub const KEYS: [&str; 6] = ["lossy", "slurm_gpus", "executor", "container", "image", "slurm_version"];

    pub fn read(data: &Data) -> Result<Self, Invalid> {
        let fields = Fields::new(data, "render", &Self::KEYS)?;
        Self::slurm_version(data)?;
        Ok(Self {
            lossy: fields.flag("lossy")?,
            slurm_gpus: fields.choice("slurm_gpus", &SlurmGpus::NAMES)?,
            executor: fields.choice("executor", &Executor::NAMES)?,
            container: fields.choice("container", &Container::NAMES)?,
            image: fields.text("image")?,
        })
    }

    /// The year and month of the `slurm_version` in a `render` key. Only templates need it, so no flag overrides it.
    pub(crate) fn slurm_version(data: &Data) -> Result<Option<(u32, u32)>, Invalid> {
        Fields::new(data, "render", &Self::KEYS)?.read("slurm_version", "a version such as `24.05`", |value| {
            let text = value.as_f64().map(|number| format!("{number:.2}")).or(value.as_str().map(String::from))?;
            let mut parts = text.trim().split('.').map(|part| part.parse().ok());
            Some((parts.next()??, parts.next()??)).filter(|(year, month)| *year >= 14 && (1..=12).contains(month))
        })
    }

    /// Key by key, with this one's keys winning.
    pub fn over(&self, under: &Self) -> Self {
        Self {
            lossy: self.lossy.or(under.lossy),
            slurm_gpus: self.slurm_gpus.or(under.slurm_gpus),
            executor: self.executor.or(under.executor),
            container: self.container.or(under.container),
            image: self.image.clone().or_else(|| under.image.clone()),
        }
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::read(&Data::deserialize(input)?).map_err(de::Error::custom)
    }
}
