//! The examples, in both languages.

use serde::Deserialize;

use crate::support::{repository, run_in};

#[derive(Deserialize)]
struct Example {
    id: String,
    files: Vec<String>,
    rhai_files: Vec<String>,
    job: String,
    tests: String,
    variables: Option<String>,
    #[serde(default)]
    broken: bool,
}

#[test]
fn each_example_passes_its_suite_and_decides_alike_in_both_languages() {
    let folder = repository().join("examples");
    let examples: Vec<Example> = serde_json::from_slice(&std::fs::read(folder.join("index.json")).unwrap()).unwrap();
    assert_eq!(examples.len(), folder.read_dir().unwrap().flatten().filter(|entry| entry.path().is_dir()).count());
    for Example { id, files, rhai_files, job, tests, variables, broken } in examples {
        let vars = variables.map(|path| format!("--vars {path}")).unwrap_or_default();
        let decisions = [files, rhai_files].map(|files| {
            let rules = files.join(" ");
            let tested = run_in(&folder, &format!("allot test {tests} --format json --rules {rules}"));
            assert_eq!(tested.json()["failed"], u32::from(broken), "{rules}: {tested:#?}");
            assert_eq!(tested.stderr.is_empty(), !broken, "{rules}: {}", tested.stderr);
            run_in(&folder, &format!("allot lint {rules} {vars}")).ends(broken.into());
            let mut decision =
                run_in(&folder, &format!("allot decide {rules} {vars} --job {job} --format json")).json();
            decision["place"].take();
            decision
        });
        assert_ne!(decisions[0]["status"], "error", "{id}");
        assert_eq!(decisions[0], decisions[1], "{id}");
    }
}
