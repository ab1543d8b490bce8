//! The job form's edits: each changes its own field of the text, as the engine reads it.

use allot_core::Job;
use allot_core::data::Data;
use allot_workspace::job::{JobDocument, Outcome, Typing};

type Field<'a> = &'a dyn Fn(&mut JobDocument, &str) -> Outcome;

const ROLES: &[&str] = &["user", "roles"];

/// The job's text after a field is cleared and this is typed into it, key by key, and what the last key was told.
fn typed(job: &str, field: Field, text: &str) -> (String, Outcome) {
    let (mut job, mut typing, mut outcome) = (JobDocument::parse(job).unwrap(), Typing::default(), Ok(()));
    for end in (0..=text.len()).filter(|end| text.is_char_boundary(*end)) {
        (job, outcome) = typing.apply(&job, &|job| field(job, &text[..end]));
    }
    (job.to_yaml(), outcome)
}

fn accepted(job: &str, field: Field, text: &str) -> String {
    let (job, outcome) = typed(job, field, text);
    assert_eq!(outcome, Ok(()), "{text} in {job}");
    job
}

#[test]
fn a_half_typed_size_is_never_built_on() {
    let job = "tool: t\ninputs:\n  - {name: a, size: 10 GiB}  # left\n  - name: b\n    size: 10G\n";
    let size: Field = &JobDocument::type_input_size;
    assert_eq!(accepted(job, size, "100 GiB"), job.replace("10 GiB", "50 GiB").replace("10G", "50 GiB"));
    assert_eq!(accepted(job, size, "20g"), job);
    assert_eq!(
        typed(job, size, "1,5 GiB"),
        (job.into(), Err("`1,5 GiB` is not a size such as `12 GiB` or `500M`".into()))
    );
    assert_eq!(accepted("tool: t", size, "2G"), "tool: t\ninputs: [{name: input, size: 2 GiB}]");
    let empty = "{tool: t, inputs: [{size: 0}, {}]}";
    assert_eq!(accepted(empty, size, "2G"), "{tool: t, inputs: [{size: 1 GiB}, {size: 1 GiB}]}");
}

#[test]
fn retyping_the_user_changes_only_the_email() {
    let job =
        "tool: t\nuser:\n  id: 7\n  email: a@b.org\n  roles: [2024, \"Lab, Smith\", admin]\n  preferences: {x: 010}\n";
    assert_eq!(accepted(job, &JobDocument::set_user, "admin@b.org"), job.replace("a@b.org", "admin@b.org"));
    assert_eq!(accepted(job, &JobDocument::set_user, ""), "tool: t\n");
    assert_eq!(accepted("tool: t\nuser: a@b.org # me", &JobDocument::set_user, "c@d"), "tool: t\nuser: c@d # me");
}

#[test]
fn a_new_user_gets_a_private_role_that_shows_and_follows_the_email() {
    let job = accepted("tool: t\n", &JobDocument::set_user, "ann@b.org");
    assert_eq!(job, "tool: t\nuser:\n  email: ann@b.org\n  roles: [ann@b.org]\n");
    assert_eq!(JobDocument::parse(&job).unwrap().names(ROLES), "ann@b.org");
    assert_eq!(accepted(&job, &JobDocument::set_user, "bo@b.org"), job.replace("ann", "bo"));
}

#[test]
fn roles_keep_their_commas_spelling_and_comments() {
    let job = "tool: t\nuser:\n  email: a\n  roles:\n  - 2024 # year\n  - 'Lab, Smith'\n  - admin # all\n";
    let roles: Field = &|job, text| job.set_names(ROLES, text);
    let shown = JobDocument::parse(job).unwrap().names(ROLES);
    assert_eq!(shown, "2024, \"Lab, Smith\", admin");
    assert_eq!(accepted(job, roles, &format!("{shown}, 1.0")), format!("{job}  - \"1.0\"\n"));
    assert_eq!(accepted(job, roles, "2024, admin"), job.replace("  - 'Lab, Smith'\n", ""));
    assert!(typed(job, roles, "2024, \"Lab").1.is_err());
    assert_eq!(accepted("{tool: t, user: a}", roles, "x"), "{tool: t, user: {email: a, roles: [x]}}");
}

#[test]
fn values_show_as_the_engine_reads_them() {
    let job = "tool: {id: t, version: 1.10}\nparams: {a: 010, b: '010', c: 1.10, d: {$input: x}, q: [{x: no}], e: ''}";
    let job = JobDocument::parse(job).unwrap();
    assert_eq!(job.text(&["tool", "version"]), "1.10");
    let shown: Vec<_> =
        job.leaves("params", 9).iter().map(|(path, text)| format!("{}={text}", path.join("."))).collect();
    let expected = r#"params.a=010 params.b="010" params.c=1.10 params.d={$input: x} params.q.0.x=no params.e="#;
    assert_eq!(shown.join(" "), expected);
}

#[test]
fn a_new_parameter_never_takes_the_place_of_others() {
    let job = "tool: t\nparams:\n  a: {b: 1}\n  q:\n    - x: 1\n    - x: 2\n";
    let add = |name: &str| {
        let path: Vec<_> = ["params"].into_iter().chain(name.split('.')).collect();
        let (job, outcome) = typed(job, &|job, text| job.add_value(&path, text), "3");
        outcome.map(|()| job)
    };
    assert_eq!(add("q.2.x"), Ok(format!("{job}    - {{x: 3}}\n")));
    assert_eq!(add("q.0.y"), Ok(job.replace("x: 1\n", "x: 1\n      y: 3\n")));
    assert_eq!(add("a.c"), Ok(job.replace("b: 1", "b: 1, c: 3")));
    for (name, reason) in [
        ("a", "holds other"),
        ("a.b", "already"),
        ("a.b.c", "of its own"),
        ("q.5.x", "`2`"),
        ("q.x", "list"),
        ("a.", "name"),
    ] {
        assert!(add(name).unwrap_err().contains(reason), "{name}");
    }
}

#[test]
fn what_the_engine_would_refuse_is_told_and_not_written() {
    let (job, outcome) = typed("tool: t", &|job, text| job.set_request("walltime", text), "4 hourz");
    assert!(job == "tool: t" && outcome.unwrap_err().contains("not a duration"));
}

#[test]
fn a_request_keeps_no_total_or_role_from_before_its_edit() {
    let job = "{tool: t, user: {email: u, roles: [a]}, request: {account: a, nodes: 2, total_mem: 8, total_cores: 4}}";
    let nodes = accepted(job, &|job, text| job.set_request("nodes", text), "12");
    assert_eq!(nodes, job.replace("2, total_mem: 8", "12"));
    let account = accepted(job, &|job, text| job.set_request("account", text), "007");
    assert_eq!(account, job.replace("[a]", "[\"007\"]").replace(": a,", ": \"007\","));
}

#[test]
fn a_value_that_an_anchor_shares_is_left_alone() {
    let job = "tool: t\nparams:\n  a: &n 1\n  b: *n\n";
    assert!(typed(job, &|job, text| job.set_value(&["params", "a"], text), "2").1.unwrap_err().contains("anchor"));
    assert_eq!(accepted(job, &|job, text| job.set_value(&["params", "b"], text), "2"), job.replace("*n", "2"));
    assert_eq!(accepted(job, &|job, text| job.set_value(&["params", "c"], text), "2"), format!("{job}  c: 2\n"));
}

/// One job in the layouts that people write. Every comment in them starts `#!`.
fn layouts() -> Vec<String> {
    let block = "#! head\n---\ntool:  #! why\n  id: t\n  version: 1.10\n\n#! between\nparams:\n  n: 010\n  text: |\n    two\n    \
        lines\n  é:\n  m:\n    k: v\nuser:\n  email: a@b\n  roles:\n  - r\nhistory_tags:\ninputs:\n- name: a\n  size: 1G\n#! foot";
    let flow = "{tool: {id: t, version: 1.10}, #! why\n params: {n: 010, text: \"two\\nlines\\n\", é: , m: {k: v,},},\n \
        user: {email: a@b, roles: [r]}, history_tags: [], inputs: [{name: a, size: 1G}]}\n";
    let json = r#"{"tool": {"id": "t", "version": "1.10"},
        "params": {"n": 10, "text": "two\nlines\n", "é": null, "m": {"k": "v"}},
        "user": {"email": "a@b", "roles": ["r"]}, "inputs": [{"name": "a", "size": "1G"}]}"#;
    vec![json.into(), block.into(), format!("\u{feff}{block}\n").replace('\n', "\r\n"), flow.into()]
}

#[test]
fn any_run_of_edits_means_the_same_in_every_layout_and_keeps_the_comments() {
    let fields: [Field; 12] = [
        &|job, text| job.set_tool(&format!("t{text}")),
        &|job, text| job.set_text(&["tool", "version"], text),
        &JobDocument::set_user,
        &|job, text| job.set_names(&["history_tags"], text),
        &|job, text| job.set_input_size(text.len() as i64 * 999_999),
        &|job, text| job.set_value(&["params", "text"], text),
        &|job, text| job.set_value(&["params", "é"], text),
        &|job, text| job.set_value(&["params", "m", "k: #"], text),
        &|job, text| job.set_request("cores", &"1".repeat(text.len() % 3)),
        &|job, _| job.remove(&["params", "m", "k"]),
        &|job, _| job.remove(&["params", "text"]),
        &|job, _| job.remove(&["params", "é"]),
    ];
    let texts = ["", "x", "1.5", "a, b, c", "c, a", "null", "a: b # c", "[1, {a: b}]", "'q'", "*é\\", "- 1", "true"];
    let mut seed = 1_usize;
    let mut draw = |most: usize| {
        seed = (seed * 1_103 + 12_345) % 1_000_003;
        seed % most
    };
    for _ in 0..60 {
        let mut jobs = layouts();
        for _ in 0..12 {
            let (field, text) = (fields[draw(fields.len())], texts[draw(texts.len())]);
            let mut read = Vec::new();
            for job in &mut jobs {
                let mut document = JobDocument::parse(job).unwrap();
                assert_eq!(field(&mut document, text), Ok(()), "{text} in {job}");
                let before = std::mem::replace(job, document.to_yaml());
                assert_eq!(job.matches("#!").count(), before.matches("#!").count(), "{text}: {before}\n{job}");
                assert_eq!(
                    job.matches('\n').count() == job.matches("\r\n").count(),
                    job.starts_with('\u{feff}'),
                    "{job}"
                );
                read.push(Job::from_text(job).unwrap());
            }
            assert!(read.iter().all(|job| *job == read[0]), "{text}: {jobs:#?}");
            assert_eq!(read[0].params.get("n"), Some(&Data::Int(10)));
            assert!(Data::from_json(&jobs[0]).is_ok(), "{}", jobs[0]);
        }
    }
}
