//! The job document that the rules see for a Pod.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::GIB;
use allot_model::gpu::number;
use allot_model::job::{Job, Request, Tool, User};
use serde_json::Value;

use super::amounts::{CPU, MEMORY, Shares, amount, containers, is_gpu};

/// The label by which a Pod opts in. An annotation of this name can hold a tool id that no label could.
pub const TOOL: &str = "allot/tool";

/// The names of the GPU resources that a Pod asks for.
pub fn gpu_resources(pod: &Value) -> Vec<String> {
    let lists =
        containers(pod).flat_map(|(.., it)| ["requests", "limits"].map(|kind| it["resources"][kind].as_object()));
    let mut names: Vec<String> =
        lists.flatten().flat_map(|list| list.keys()).filter(|name| is_gpu(name)).cloned().collect();
    names.sort();
    names.dedup();
    names.retain(|name| Shares::of(pod, name).requested().is_some());
    names
}

/// What the whole Pod has of cores or memory, where it says so itself and not through its containers.
pub fn of_whole_pod(pod: &Value, kind: &str, resource: &str) -> Option<u64> {
    amount(&pod["spec"]["resources"][kind][resource], resource).filter(|amount| *amount > 0)
}

pub fn requested(pod: &Value, resource: &str) -> Option<u64> {
    let own = || Shares::of(pod, resource).requested();
    of_whole_pod(pod, "requests", resource).or_else(own).or_else(|| of_whole_pod(pod, "limits", resource))
}

pub fn gpus(pod: &Value) -> u64 {
    gpu_resources(pod).iter().filter_map(|name| Shares::of(pod, name).requested()).fold(0, u64::saturating_add)
}

/// How many of a resource's amounts make one of the rules'.
pub fn scale(resource: &str) -> f64 {
    if resource == CPU { 1000.0 } else { GIB }
}

pub fn job(request: &Value, pod: &Value) -> Job {
    let (about, user) = (&pod["metadata"], &request["userInfo"]);
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(Str::from);
    let names = [&about["annotations"][TOOL], &about["labels"][TOOL], &about["labels"]["app.kubernetes.io/name"]];
    let namespace = text(&request["namespace"]).unwrap_or_else(|| "default".into());
    let labels = about["labels"].as_object().into_iter().flatten();
    let images = containers(pod).filter_map(|(.., container)| text(&container["image"])).map(Data::Str);
    let vendor =
        gpu_resources(pod).first().and_then(|name| ["amd", "intel"].into_iter().find(|vendor| name.contains(vendor)));
    let size = |resource| requested(pod, resource).map_or(Data::Null, |amount| number(amount as f64 / scale(resource)));
    Job {
        tool: Tool { id: names.into_iter().find_map(text).unwrap_or_else(|| "unnamed".into()), ..Tool::default() },
        user: Some(User {
            email: text(&user["username"]).unwrap_or_default(),
            roles: vec![namespace.clone()],
            groups: Some(user["groups"].as_array().into_iter().flatten().filter_map(text).collect()),
            ..User::default()
        }),
        params: Data::map([
            ("namespace", Data::Str(namespace)),
            ("labels", Data::map(labels.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default().into())))),
            ("images", Data::list(images)),
        ]),
        request: Request {
            cores: size(CPU),
            mem: size(MEMORY),
            gpus: Some(gpus(pod)).filter(|count| *count > 0).map_or(Data::Null, |count| number(count as f64)),
            walltime: pod["spec"]["activeDeadlineSeconds"].as_i64().map_or(Data::Null, Data::Int),
            accelerator: vendor.map_or(Data::Null, |vendor| Data::map([("vendor", vendor.into())])),
            cluster: None,
        },
        ..Job::default()
    }
}
