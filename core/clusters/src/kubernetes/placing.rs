//! Adds where the rules want a Pod to run to where it wants to run itself. Adding the same again changes nothing.

use allot_base::prelude::*;
use serde_json::{Value, json};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn joined(own: &Value, more: &Value) -> Value {
    items(own).iter().chain(items(more).iter().filter(|item| !items(own).contains(item))).cloned().collect()
}

pub fn add_tolerations(pod: &mut Value, wanted: &Value) {
    let more = &wanted["spec"]["tolerations"];
    if !items(more).is_empty() {
        pod["spec"]["tolerations"] = joined(&pod["spec"]["tolerations"], more);
    }
}

/// A node must pass all the tests of any one term, so each of the Pod's terms is joined with each of the rules'.
pub fn add_node_affinity(pod: &mut Value, wanted: &Value) {
    let terms_of =
        |pod: &Value| items(&pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]).to_vec();
    let (own, more) = (terms_of(pod), terms_of(wanted));
    let with = |own: &Value| {
        let both = more.iter().map(|term| {
            let mut both = own.clone();
            both["matchExpressions"] = joined(&own["matchExpressions"], &term["matchExpressions"]);
            both
        });
        let both: Vec<Value> = both.collect();
        if both.contains(own) { vec![own.clone()] } else { both }
    };
    if !more.is_empty() {
        let terms = if own.is_empty() { more.clone() } else { own.iter().flat_map(with).collect() };
        pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"] = json!(terms);
    }
}

pub fn add_solitude(pod: &mut Value, wanted: &Value) {
    let more = &wanted["spec"]["affinity"]["podAntiAffinity"][REQUIRED];
    if !items(more).is_empty() {
        pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED] =
            joined(&pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED], more);
    }
}
