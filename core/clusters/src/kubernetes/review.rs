//! One admission request: whether it is ours, whether it has been here before, and the patch.

use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options};
use allot_engine::rules::RuleSet;
use allot_model::job::Job;
use serde_json::{Value, json};

use super::amounts::{CPU, MEMORY, Shares, containers, written};
use super::document::{TOOL, gpu_resources, of_whole_pod};
use super::grant::{Grant, grant};

/// What the Pod asked for before it was changed, so that a rule such as "twice the request" is not applied twice.
const ASKED: &str = "allot/asked";
/// The parts of a Pod that may change, but for its containers' resources.
const PARTS: [&str; 4] =
    ["/spec/affinity", "/spec/tolerations", "/spec/activeDeadlineSeconds", "/metadata/annotations"];

pub struct Reviewed {
    /// A JSON Patch, or why the Pod is refused.
    pub patch: Result<Vec<Value>, String>,
    pub warnings: Vec<String>,
    pub decided: Option<(Rc<Job>, Decision)>,
    subject: String,
    /// What the Pod then has.
    amounts: String,
}

impl Reviewed {
    pub fn remark(&self, is_shadow: bool) -> Option<String> {
        let ([gets, refused], subject) =
            (if is_shadow { ["would get", "would be refused"] } else { ["gets", "is refused"] }, &self.subject);
        match &self.patch {
            Ok(patch) => (!patch.is_empty()).then(|| format!("{subject} {gets} {}", self.amounts)),
            Err(why) => Some(format!("{subject} {refused}: {why}")),
        }
    }
}

pub fn review(rules: &RuleSet, options: &Options, request: &Value, every_pod: bool) -> Reviewed {
    let (pod, old) = (&request["object"], &request["oldObject"]);
    let name = ["name", "generateName"].iter().find_map(|key| pod["metadata"][key].as_str()).unwrap_or_default();
    let subject = format!("Pod `{}/{name}`", request["namespace"].as_str().unwrap_or_default());
    let mut reviewed =
        Reviewed { patch: Ok(Vec::new()), warnings: Vec::new(), decided: None, subject, amounts: String::new() };
    let has_label = |pod: &Value| !pod["metadata"]["labels"][TOOL].is_null();
    if request["kind"]["kind"] != "Pod" || pod.is_null() || !(every_pod || has_label(pod) || has_label(old)) {
        return reviewed;
    }
    if !is_well_formed(pod) {
        return Reviewed { patch: Err("this is not a Pod as Kubernetes writes one".into()), ..reviewed };
    }
    let is_update = request["operation"] == "UPDATE";
    if is_update
        && ["labels", "annotations"].iter().any(|kind| pod["metadata"][kind][TOOL] != old["metadata"][kind][TOOL])
    {
        return Reviewed { patch: Err(format!("`{TOOL}` cannot change once a Pod is made")), ..reviewed };
    }
    if is_update && sizes(pod) == sizes(old) {
        return reviewed;
    }
    // The note is the user's to forge, so it counts only if it leads to just what the Pod has.
    let again = as_first_asked(pod).map(|first| grant(rules, options, request, &first));
    let again = again.filter(|again| {
        again.pod.as_ref().is_ok_and(|granted| sizes(granted) == sizes(pod) && deadline(granted) == deadline(pod))
    });
    let is_again = again.is_some();
    let Grant { job, decision, pod: granted, warnings } = again.unwrap_or_else(|| grant(rules, options, request, pod));
    (reviewed.decided, reviewed.warnings) = (Some((job, decision)), warnings);
    reviewed.patch = granted.and_then(|mut granted| {
        reviewed.amounts = amounts(&granted);
        let is_resized = sizes(&granted) != sizes(pod);
        if is_update {
            return if is_resized {
                Err(format!("the rules would give it {}; resize it to that", reviewed.amounts))
            } else {
                Ok(Vec::new())
            };
        }
        if is_resized || deadline(&granted) != deadline(pod) {
            let resources =
                containers(pod).map(|(.., it)| (it["name"].as_str().unwrap_or_default(), it["resources"].clone()));
            let asked = json!({ "resources": Value::from_iter(resources), "deadline": deadline(pod) });
            granted["metadata"]["annotations"][ASKED] = asked.to_string().into();
        }
        Ok(patch(pod, &granted, is_again))
    });
    if !is_again {
        reviewed.warnings.extend(reviewed.remark(false).filter(|_| reviewed.patch.is_ok()));
    }
    reviewed
}

/// Whether each part that may be written into is absent, or of the type that Kubernetes gives it.
fn is_well_formed(pod: &Value) -> bool {
    const REQUIRED: &str = "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution";
    let are_mappings = |within: &Value, paths: &[&str]| {
        paths.iter().all(|path| within.pointer(path).is_none_or(|it| it.is_object() || it.is_null()))
    };
    let terms = pod.pointer(REQUIRED).and_then(|it| it["nodeSelectorTerms"].as_array());
    pod["metadata"].is_object()
        && (deadline(pod).is_null() || deadline(pod).is_i64())
        && pod["spec"]["containers"].as_array().is_some_and(|all| !all.is_empty())
        && are_mappings(
            pod,
            &[
                "/metadata/annotations",
                "/spec/affinity",
                "/spec/affinity/nodeAffinity",
                "/spec/affinity/podAntiAffinity",
                REQUIRED,
            ],
        )
        && terms.into_iter().flatten().all(Value::is_object)
        && containers(pod)
            .all(|(.., it)| are_mappings(it, &["", "/resources", "/resources/requests", "/resources/limits"]))
        && containers(pod).count() <= MOST_CONTAINERS
        && gpu_resources(pod).len() <= MOST_CONTAINERS
}

/// Sharing out takes time by their square.
const MOST_CONTAINERS: usize = 256;

fn deadline(pod: &Value) -> &Value {
    &pod["spec"]["activeDeadlineSeconds"]
}

/// By their amounts, since the API server spells them anew.
fn sizes(pod: &Value) -> impl PartialEq + use<> {
    let names = [CPU.to_owned(), MEMORY.to_owned()].into_iter().chain(gpu_resources(pod));
    let whole = |name: &str| ["requests", "limits"].map(|kind| of_whole_pod(pod, kind, name));
    Vec::from_iter(names.map(|name| (Shares::of(pod, &name).amounts(), whole(&name), name)))
}

fn as_first_asked(pod: &Value) -> Option<Value> {
    let (asked, mut first) =
        (serde_json::from_str::<Value>(pod["metadata"]["annotations"][ASKED].as_str()?).ok()?, pod.clone());
    for (list, index, container) in containers(pod) {
        first["spec"][list][index]["resources"] = asked["resources"].get(container["name"].as_str()?)?.clone();
    }
    first["spec"]["activeDeadlineSeconds"] = asked["deadline"].clone();
    is_well_formed(&first).then_some(first)
}

fn amounts(pod: &Value) -> String {
    let amount = |name: String| {
        let shares = Shares::of(pod, &name);
        let limit = shares.limited().filter(|limit| Some(*limit) > shares.requested());
        let limit = limit.map(|limit| format!(" up to {}", written(limit, &name))).unwrap_or_default();
        let request = shares.requested().or((!limit.is_empty()).then_some(0))?;
        Some(format!("{name}: {}{limit}", written(request, &name)))
    };
    let all = [CPU.to_owned(), MEMORY.to_owned()].into_iter().chain(gpu_resources(pod)).filter_map(amount);
    let all: Vec<String> = all.chain(deadline(pod).as_u64().map(|seconds| format!("{seconds} s"))).collect();
    if all.is_empty() { "a node of its own".into() } else { all.join(", ") }
}

fn patch(pod: &Value, granted: &Value, has_its_sizes: bool) -> Vec<Value> {
    let resources =
        containers(pod).filter(|_| !has_its_sizes).map(|(list, index, _)| format!("/spec/{list}/{index}/resources"));
    let change = |path: String| {
        let value = granted.pointer(&path).filter(|value| !value.is_null() && pod.pointer(&path) != Some(value))?;
        Some(json!({ "op": "add", "path": path, "value": value }))
    };
    resources.chain(PARTS.map(String::from)).filter_map(change).collect()
}
