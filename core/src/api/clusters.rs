//! Requests in a scheduler's or a workflow manager's own terms.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_clusters::inventory::Inventory;
use allot_clusters::kubernetes;
use allot_clusters::nextflow::{ATTEMPTS, Config, Launch, Pipeline};
use allot_clusters::slurm::{self, SbatchJob};
use allot_engine::decide::Decision;
use allot_engine::render::Settings;
use allot_model::job::Job;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;

/// The node types in a scheduler's listing of its machines.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadInventory {
    pub listing: TextFile,
    /// With this, the reply's `text` is a rule file that gives the nodes to this destination.
    pub destination: Option<String>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct NodeListing {
    /// The node types as YAML.
    pub text: String,
    #[serde(flatten)]
    pub inventory: Inventory,
}

impl Call for ReadInventory {
    type Reply = NodeListing;

    fn answer(self, _: &Engine) -> Result<NodeListing, Error> {
        let file = &self.listing;
        let inventory = Inventory::read(&file.name, &file.text).map_err(|diagnostic| file.error(vec![diagnostic]))?;
        let text = self.destination.map_or_else(|| inventory.to_yaml(), |id| inventory.to_rule_file(&id));
        Ok(NodeListing { text, inventory })
    }
}

/// The job for an `sbatch`, `srun` or `salloc` command line or a batch script, and what of the text it leaves out.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobFromSbatch {
    pub text: String,
}

impl Call for JobFromSbatch {
    type Reply = SbatchJob;

    fn answer(self, _: &Engine) -> Result<SbatchJob, Error> {
        slurm::job_from_sbatch(&self.text).map_err(Error::new)
    }
}

impl Call for slurm::Call {
    type Reply = slurm::Reply;

    fn answer(self, engine: &Engine) -> Result<slurm::Reply, Error> {
        Ok(Self::answer(&self, engine.rules()?, engine.now()))
    }
}

/// A Kubernetes admission webhook's answer.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Admit {
    /// The `AdmissionReview` that the API server sent.
    pub review: Value,
    /// Whether to leave the Pod as it is, and only say what would happen.
    pub shadow: bool,
    /// Whether to decide a Pod that lacks the label `allot/tool` too.
    pub every_pod: bool,
}

#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Admitted {
    /// The `AdmissionReview` to send back.
    pub review: Value,
    /// What happens to the Pod, or would, in a sentence. It is null if that is nothing.
    pub remark: Option<String>,
    /// What the rules saw and said, if they were asked.
    pub job: Option<Rc<Job>>,
    pub decision: Option<Decision>,
}

impl Call for Admit {
    type Reply = Admitted;

    fn answer(self, engine: &Engine) -> Result<Admitted, Error> {
        let request = &self.review["request"];
        let uid =
            request["uid"].as_str().ok_or_else(|| Error::new("expected an `AdmissionReview` with `request.uid`"))?;
        let reviewed = kubernetes::review(engine.rules()?, &engine.options(None), request, self.every_pod);
        let (mut response, remark) = (json!({ "uid": uid, "allowed": true }), reviewed.remark(self.shadow));
        match &reviewed.patch {
            _ if self.shadow => {
                response["auditAnnotations"] = Value::from_iter(remark.clone().map(|it| ("shadow", it)))
            }
            Ok(patch) if patch.is_empty() => {}
            Ok(patch) => {
                response["patchType"] = "JSONPatch".into();
                response["patch"] = STANDARD.encode(Value::from(patch.clone()).to_string()).into();
            }
            Err(why) => response = json!({ "uid": uid, "allowed": false, "status": { "code": 403, "message": why } }),
        }
        if !self.shadow && !reviewed.warnings.is_empty() {
            // The API server drops one that has a line break.
            response["warnings"] =
                reviewed.warnings.iter().map(|it| format!("allot: {}", it.replace(char::is_control, " "))).collect();
        }
        let review = json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response });
        let (job, decision) = reviewed.decided.unzip();
        Ok(Admitted { review, remark, job, decision })
    }
}

/// A Nextflow config that holds a pipeline's processes to the rules. Use it only if its `unplaced` is empty.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nextflow {
    /// The pipeline's `.nf` and `.config` files, each named by its path from the pipeline's folder.
    pub files: Vec<TextFile>,
    /// The names of those `files` that the run is given with `-c`. `nextflow.config` is read anyway.
    pub configs: Vec<String>,
    pub profiles: Vec<String>,
    /// The run's parameters, as a mapping.
    pub params: Option<Data>,
    /// The text of more `.nf` files.
    pub scripts: Vec<String>,
    /// More processes, by name.
    pub processes: Vec<String>,
    /// How often a task that is killed is tried in all. By default that is left to the pipeline.
    pub attempts: Option<u32>,
    pub settings: Settings,
    pub seed: Option<u64>,
}

impl Call for Nextflow {
    type Reply = Config;

    fn answer(self, engine: &Engine) -> Result<Config, Error> {
        let Self { mut files, configs, profiles, params, scripts, processes, attempts, settings, seed } = self;
        if attempts.is_some_and(|attempts| !ATTEMPTS.contains(&attempts)) {
            return Err(Error::new(format!("`attempts` must be from 1 to {}", ATTEMPTS.end())));
        }
        files.iter_mut().for_each(|file| file.name = Pipeline::tidy_path(&file.name));
        files
            .extend(scripts.into_iter().enumerate().map(|(at, text)| TextFile::new(format!("scripts[{at}].nf"), text)));
        let names = || files.iter().map(|file| file.name.clone());
        let params = params.as_ref().map_or(Some(&[][..]), Data::as_map);
        let launch = Launch {
            scripts: names().filter(|name| name.ends_with(".nf")).collect(),
            configs: names().filter(|name| name == "nextflow.config").chain(configs).collect(),
            folder: Some("/".into()),
            profiles,
            params: params.ok_or_else(|| Error::new("`params` must be an object"))?.into(),
            processes,
        };
        let read_file = |path: &str| {
            let file = files.iter().find(|file| file.name.trim_start_matches('/') == path.trim_start_matches('/'));
            file.map(|file| file.text.clone()).ok_or_else(|| format!("`{path}` is not among the `files`"))
        };
        let pipeline = Pipeline::read(&launch, &read_file).map_err(Error::new)?;
        if !pipeline.has_processes() {
            let help = "give `files` or `scripts` that define some, or `processes` by name";
            return Err(Error::with_help("there is no process", help));
        }
        Ok(pipeline.config(engine.rules()?, attempts, &settings, &engine.options(seed)))
    }
}
