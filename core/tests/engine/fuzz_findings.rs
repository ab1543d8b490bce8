//! Inputs on which fuzzing once found a fault, each in a folder named after its target.

#[path = "../../../tests/fuzz/exercise.rs"]
mod exercise;

type Target = fn(&[u8]);

#[test]
fn every_finding_comes_back_without_a_panic() {
    use exercise::*;
    let targets: [(&str, Target); 16] = [
        ("rules", rules),
        ("lint", lint),
        ("diff", diff),
        ("fmt", fmt),
        ("python", python),
        ("rhai", rhai),
        ("templates", templates),
        ("jobs", jobs),
        ("inventories", inventories),
        ("histories", histories),
        ("tools", tools),
        ("sites", sites),
        ("records", records),
        ("pipelines", pipelines),
        ("admissions", admissions),
        ("cursors", cursors),
    ];
    let mut count = 0;
    for folder in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fuzz/findings")).unwrap().flatten() {
        let (_, target) = targets.iter().find(|(name, _)| folder.file_name() == *name).expect("a target's name");
        for file in std::fs::read_dir(folder.path()).unwrap().flatten() {
            println!("{}", file.path().display());
            target(&std::fs::read(file.path()).unwrap());
            count += 1;
        }
    }
    assert!(count > 0);
}
