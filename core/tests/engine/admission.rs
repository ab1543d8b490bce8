//! Pods that no API server would send. The real one judges all others, in the `webhook` step.

use allot_core::{Options, RuleSet, SourceFile, kubernetes};
use serde_json::json;

#[test]
fn a_deadline_that_is_no_whole_number_is_refused_and_not_dropped() {
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", "destinations: {cluster: {}}")]).unwrap();
    for (deadline, is_taken) in [(json!(60), true), (json!(null), true), (json!("60"), false), (json!(60.5), false)] {
        let pod = json!({ "metadata": {}, "spec": { "activeDeadlineSeconds": deadline, "containers": [{}] } });
        let request = json!({ "kind": { "kind": "Pod" }, "object": pod });
        assert_eq!(
            kubernetes::review(&rules, &Options::default(), &request, true).patch.is_ok(),
            is_taken,
            "{deadline}"
        );
    }
}
