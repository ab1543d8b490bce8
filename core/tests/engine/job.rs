//! Reading and writing the job document.

use allot_core::data::Data;
use allot_core::job::{Job, JobFlags};

const FULL: &str = r#"
id: 42
tool: {id: a/b/1.2, version: "1.2", type: default, uuid: u, requirements: {cores_min: 4, ram_min: 8G}}
user: {id: 7, email: ann@example.org, username: ann, roles: [training-x], preferences: {a: b}}
params: {mode: {kind: deep}, genome: {$input: genome}}
inputs:
  - {name: genome, size: 1 GiB, extension: fasta, id: 1, object_store_id: a, metadata: {sequences: 12}}
history_tags: [training, "name:run7"]
state: new
resource_params: {a: 1}
destination_params: {b: 2}
now: 2026-01-15T12:00:00Z
request: {cores: 4, mem: 512M, gpus: 1, walltime: 4h, accelerator: {models: [A100]}}
active: [{pool: gpu, cores: 4, mem: 16, gpus: 1, oversize: true}]
answers: {trainings: {$set: [rnaseq]}}
"#;

#[test]
fn every_key_is_read_and_written_back() {
    let job = Job::from_text(FULL).unwrap();
    assert_eq!(job.inputs[0].size, 1 << 30);
    assert_eq!(job.tool.provided("mem"), Some(8.0));
    assert_eq!((&job.request.mem, &job.request.walltime), (&Data::Float(0.5), &Data::Int(14_400)));
    assert_eq!(job.to_data().as_map().unwrap().len(), 13);
    assert_eq!(Job::from_json(&serde_json::to_string_pretty(&job).unwrap()).unwrap(), job);
}

#[test]
fn short_forms_stay_short() {
    let text = r#"{"tool":"cat","user":"ann@example.org"}"#;
    assert_eq!(Job::from_json(text).unwrap().to_data().to_string(), text);
    assert_eq!(Job::from_json("\u{feff}{\"tool\": \"cat\", \"user\": null}\r\n").unwrap().user, None);
}

#[test]
fn values_read_as_serde_json_reads_them() {
    let params =
        r#"{"a":"é\u00e9\ud83d\ude00\n\"\\\/ and a longer tail","b":[-1,0.1,1E+3,true,false,null,{},[]],"":""}"#;
    let job = Job::from_json(&format!(r#"{{"tool":"t","params":{params}}}"#)).unwrap();
    assert_eq!(job.params, serde_json::from_str::<Data>(params).unwrap());
}

#[test]
fn spaces_and_escapes_in_keys_change_nothing() {
    let odd = " {\t\"\\u0069d\" : 7 ,\r\n\"t\\u006fol\" : \"\\u0074\" , \"inputs\" : [ { \"size\" : 5 } ] } ";
    assert_eq!(Job::from_json(odd).unwrap(), Job::from_json(r#"{"id":7,"tool":"t","inputs":[{"size":5}]}"#).unwrap());
    assert_eq!(
        Job::from_json(r#"{"tool":"t","id":}"#).unwrap_err().message,
        "invalid JSON: expected a value, found `}`"
    );
}

#[test]
fn faults_name_their_place_and_a_way_forward() {
    let cases = [
        (r#"{"tol":"t"}"#, r#""tol""#, "unknown key `tol` (did you mean `tool`?)"),
        (r#"{"tool":"t","mem":4}"#, r#""mem""#, "unknown key `mem` (it belongs under `request`)"),
        (
            r#"{"tool":"t","inputs":[{},{"sise":1}]}"#,
            r#""sise""#,
            "in `inputs[1]`: unknown key `sise` (did you mean `size`?)",
        ),
        (r#"{"tool":"t","tool":"u"}"#, r#""tool""#, "the key `tool` is given twice (keep one of them)"),
        (r#"{"tool":{"version":1}}"#, r#"{"version":1}"#, "in `tool`: the key `id` is missing (add `id:`)"),
        (
            r#"{"tool":"t","request":{"cores":-1}}"#,
            "-1",
            "in `request.cores`: expected a number of zero or more, found `-1`",
        ),
        (r#"{"tool":"t","history_tags":"x"}"#, r#""x""#, "in `history_tags`: expected a list, found the text `x`"),
        (r#"{"tool":"t"} x"#, "x", "invalid JSON: expected the end of the document, found `x`"),
    ];
    for (text, underlined, message) in cases {
        let error = Job::from_json(text).unwrap_err();
        assert_eq!((&text[error.bytes.clone().unwrap()], error.to_string().as_str()), (underlined, message));
    }
}

#[test]
fn every_cut_of_a_document_is_refused() {
    let text = r#"{"tool":"é\u00e9\ud83d\ude00","params":{"a":[1.5e3,true,null]}}"#;
    for (end, _) in text.char_indices() {
        assert!(Job::from_json(&text[..end]).is_err(), "{end}");
    }
}

#[test]
fn limits_hold() {
    let deep = format!(r#"{{"tool":"t","params":{{"a":{}"#, "[".repeat(100_000));
    assert_eq!(Job::from_json(&deep).unwrap_err().message, "nested more than 100 levels deep");
    assert!(Job::from_text(&" ".repeat(5 << 20)).unwrap_err().message.contains("4 MiB"));
}

#[test]
fn flags_build_a_job() {
    let texts = |texts: &[&str]| texts.iter().map(ToString::to_string).collect();
    let flags = JobFlags {
        tool: Some("cat".into()),
        user: Some("a@b".into()),
        roles: texts(&["staff"]),
        params: texts(&["m.kind=deep", "m.k=31", "code=007"]),
        inputs: texts(&["1K", "reads=2K:fastq"]),
        answers: texts(&["a.b=[1]"]),
        request: texts(&["walltime=1h"]),
        ..JobFlags::default()
    };
    let expected = r#"{tool: cat, user: {email: a@b, roles: [a@b, staff]}, params: {m: {kind: deep, k: 31}, code: "007"},
        inputs: [{size: 1024}, {name: reads, size: 2048, extension: fastq}], answers: {a.b: [1]}, request: {walltime: 3600}}"#;
    assert_eq!(flags.apply(Job::default()).unwrap(), Job::from_text(expected).unwrap());
    let clash = JobFlags { params: texts(&["a=1", "a.b=2"]), ..flags };
    assert!(clash.apply(Job::default()).unwrap_err().message.starts_with("cannot set `a.b`"));
}
