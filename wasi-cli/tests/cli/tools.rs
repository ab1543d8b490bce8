//! Real tools: reading them, and what `decide`, `lint` and `diff` make of them.

use serde_json::{Value, json};

use crate::support::{Folder, repository};

const FOLD: &str = "shed.example.org/repos/lab/fold/fold/2.4+galaxy1";

/// With the manual's rules, and its tools in `site`.
pub fn site() -> Folder {
    let read = |name: &str| std::fs::read(repository().join("docs/samples/tools").join(name)).unwrap();
    let names = ["rules.yml", "site/fold.xml", "site/macros.xml", "site/listing.json"];
    names.into_iter().fold(Folder::new(), |folder, name| folder.with(name, read(name)))
}

fn tool(macros: &str, inputs: &str) -> String {
    format!("<tool id='t' version='1'>\n<macros>{macros}</macros>\n<inputs>{inputs}</inputs></tool>")
}

fn column(items: &Value, key: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

/// Galaxy's own parser gives the same paths.
#[test]
fn macros_expand_as_in_galaxy() {
    let cases = [
        (
            "<token name='@A@'>x@B@</token><token name='@B@'>y<!-- -->z</token>",
            "<param name='@A@' type='text'/>",
            "xyz",
        ),
        ("<import>m.xml</import><token name='@N@'>own</token>", "<expand macro='m'/>", "own"),
        (
            "<macro name='m' token_quote='__' token_n='d'><param name='__N__' type='text'/></macro>",
            "<expand macro='m'/><expand macro='m' n='e'/>",
            "d e",
        ),
        (
            "<xml name='m' tokens='n'><section name='s'><yield name='first'/></section><repeat name='r'><yield/></repeat></xml>",
            "<expand macro='m' n='q'><token name='first'><param name='@N@' type='text'/></token><param argument='--a-b' type='text'/></expand>",
            "s.q r[].a_b",
        ),
        (
            "<xml name='a' token_n='outer'><expand macro='b'><param name='@N@' type='text'/></expand></xml><xml name='b' token_n='inner'><yield/></xml>",
            "<expand macro='a'/>",
            "outer",
        ),
    ];
    for (macros, inputs, paths) in cases {
        let imported =
            "<macros><token name='@N@'>imported</token><xml name='m'><param name='@N@' type='text'/></xml></macros>";
        let folder = Folder::new().with("t/t.xml", tool(macros, inputs)).with("t/m.xml", imported);
        assert_eq!(column(&folder.run("allot tools t --format json").json()[0]["params"], "path").join(" "), paths);
    }
}

#[test]
fn bombs_loops_and_entities_from_other_files_are_refused() {
    let chain = |link: fn(usize, usize) -> String| (0..40).map(|level| link(level, level + 1)).collect::<String>();
    let macros =
        chain(|own, next| format!("<xml name='m{own}'><expand macro='m{next}'/><expand macro='m{next}'/></xml>"));
    let tokens = chain(|own, next| format!("<token name='@{own}@'>@{next}@@{next}@</token>"));
    let entity =
        format!("<!DOCTYPE tool [<!ENTITY a '{}'>]><tool id='t'>{}</tool>", "a".repeat(100_000), "&a;".repeat(100_000));
    let cases = [
        (tool(&(macros + "<xml name='m40'/>"), "<expand macro='m0'/>"), "limit of 32 MiB"),
        (tool(&tokens, ""), "limit of 32 MiB"),
        (tool("<xml name='m'><expand macro='m'/></xml>", "<expand macro='m'/>"), "expands itself"),
        (
            tool("<xml name='m'><section name='s'><expand macro='m'/></section></xml>", "<expand macro='m'/>"),
            "`m` expands itself",
        ),
        (tool("<import>loop.xml</import>", ""), "`loop.xml` is imported in a loop"),
        (tool("<import>gone.xml</import>", ""), "t.xml:2:1"),
        (tool("", &format!("{}{}", "<section name='s'>".repeat(5000), "</section>".repeat(5000))), "100 levels"),
        (entity, "its entities could expand"),
        ("<!DOCTYPE tool [<!ENTITY a SYSTEM 'rules.yml'>]><tool id='t'>&a;</tool>".into(), "never read"),
    ];
    for (xml, message) in cases {
        let folder = Folder::new().with("t.xml", xml).with("loop.xml", "<macros><import>loop.xml</import></macros>");
        folder.run("allot tools t.xml").refuses(&[message]);
    }
}

#[test]
fn a_folder_gives_every_kind_of_file_and_names_what_it_leaves_out() {
    let lock = "\u{feff}tools:\r\n- {name: plot, owner: lab, tool_shed_url: 'https://shed.example.org/'}\r\n- {name: sort, owner: lab}\r\n";
    let panel = r#"[{"model_class": "ToolSection", "id": "s", "elems": [{"model_class": "ToolSectionLabel", "id": "l"},
        {"model_class": "DataManagerTool", "id": "index", "version": "2"}]}]"#;
    let folder = site()
        .with("site/all.yaml.lock", lock)
        .with("site/panel.json", panel)
        .with("site/rules.yml", "tools: {a: {context: {owner: b}}}")
        .with("site/shed.example.org/repos/lab/suite/0123456789ab/suite/t.xml", tool("", ""))
        .with("site/broken.xml", "<tool id='broken'>\n<inputs></tool>");
    let ran = folder.run("allot tools site --format json");
    assert!(ran.status == 1 && ran.stderr.contains("broken.xml:2"), "{ran:?}");
    let shed = |path: &str| format!("shed.example.org/repos/lab/{path}");
    let expected = [
        shed("align/align/1.0"),
        shed("fold/fold/2.3"),
        FOLD.into(),
        "index".into(),
        "notebook".into(),
        shed("suite/t/1"),
        shed("plot"),
        "toolshed.g2.bx.psu.edu/repos/lab/sort".into(),
    ];
    assert_eq!(column(&ran.json(), "id"), expected);
    assert_eq!(ran.json()[3]["type"], "manage_data");
    folder.run("allot tools rules.yml").refuses(&["this file has no tools"]);
}

#[test]
fn a_tools_name_and_a_few_parameters_make_a_whole_job() {
    let shows = "tools: {shed.example.org/repos/lab/fold/fold/.*: {params: {id: '{tool.id}', \
        form: '{ {k: v for k, v in job.get_param_values(app).items() if k != \"sequences\"} }'}}}\n\
        destinations: {local: {runner: local}}";
    let folder = site().with("shows.yml", shows);
    for tools in ["site", "site/fold.xml"] {
        let ran = folder.run(&format!(
            "allot decide shows.yml --tools {tools} --tool fold --param model.kind=complex --format json"
        ));
        let form = "{'model': {'kind': 'complex', '__current_case__': 1, 'chains': 2}, 'use_gpu': False}";
        assert_eq!(ran.json()["params"], json!({"id": FOLD, "form": form}));
    }
    let refused = [
        ("model.kind=complx", "did you mean `complex`?"),
        ("model=complex", "such as `model.kind`"),
        ("kind=complex", "did you mean `model.kind`?"),
        ("model.chains=3", "set `model.kind=complex` too"),
        ("model.kind=complex --param model.chains=21", "from 1 up to 20"),
        ("use_gpu=perhaps", "`true` or `false`"),
    ];
    for (params, help) in refused {
        folder.run(&format!("allot decide rules.yml --tools site --tool fold --param {params}")).refuses(&[help]);
    }
}

#[test]
fn a_tool_without_an_entry_is_said_to_get_the_default() {
    let folder = site()
        .with("type.yml", "tools: {default: {abstract: true, cores: \"2 if tool.tool_type == 'interactive' else 1\"}}");
    for flags in ["--tools site", "--tool-type interactive"] {
        let ran = folder.run(&format!("allot decide rules.yml type.yml --tool notebook {flags} --format json"));
        assert!(ran.json()["cores"] == 2 && ran.stderr.contains("it gets the default"), "{ran:?}");
    }
    assert!(!folder.run(&format!("allot decide rules.yml --tool {FOLD}")).stderr.contains("default"));
}

#[test]
fn a_key_is_blamed_only_as_far_as_the_list_can_tell() {
    let rules = "tools:\n  shed.example.org/repos/lab/fold/fold_plot/.*: {mem: 1}\n  shed.example.org/repos/lab/far/far/.*: {mem: 2}\n";
    let lock = |names: &[&str]| {
        let items = names.iter().map(|name| format!("{{name: {name}, owner: lab, tool_shed_url: shed.example.org}}"));
        format!("tools: [{}]", items.collect::<Vec<_>>().join(", "))
    };
    let cases: [(&[&str], &[&str]); 3] =
        [(&["fold", "fold_plot"], &["warning", "hint"]), (&["fold", "far"], &[]), (&["unrelated"], &[])];
    for (names, severities) in cases {
        let folder = Folder::new().with("rules.yml", rules).with("a.lock", lock(names));
        assert_eq!(
            column(&folder.run("allot lint rules.yml --tools a.lock --format json").json(), "severity"),
            severities
        );
    }
}

#[test]
fn diff_shows_real_jobs_and_none_for_what_cannot_happen() {
    let folder = site();
    let changes = |edit: &str, tools: &str| {
        let line = format!(
            "sed \"{edit}\" rules.yml > new.yml; allot diff --old rules.yml --new new.yml {tools} --format json"
        );
        folder.run(&line).json()["changes"].as_array().unwrap().clone()
    };
    let found = changes("s/mem: 64/mem: 96/", "--tools site/fold.xml");
    assert!(!found.is_empty());
    for change in found {
        assert_eq!(change["job"]["tool"].get("id").unwrap_or(&change["job"]["tool"]), FOLD);
        assert_eq!(change["job"]["params"]["model"], json!({"kind": "complex", "__current_case__": 1, "chains": 2}));
    }
    let dead_rule = "s/^        gpus: 1/&\\n      - {if: \\\"job.get_param_values(app).get('use_gpus')\\\", cores: 7}/";
    let wrong_key = "s|^destinations:|  shed.example.org/repos/lab/fold/fold_plot/.*: {mem: 9}\\n&|";
    for (edit, tools) in [(dead_rule, "--tools site/fold.xml"), (wrong_key, "--tools site")] {
        assert!(!changes(edit, "").is_empty());
        assert_eq!(changes(edit, tools), [] as [Value; 0]);
    }
}

#[test]
fn requests_take_tools_as_the_commands_do() {
    let folder = site();
    let file = |name: &str| json!({"name": name, "text": folder.read(name)});
    let tools = ["site/fold.xml", "site/macros.xml", "site/listing.json"].map(file);
    let mistakes = std::fs::read_to_string(repository().join("docs/samples/tools/mistakes.yml")).unwrap();
    let other = json!({"files": [{"name": "other.yml", "text": mistakes}]});
    let cases = [
        (json!({"do": "tools", "tools": tools}), "/tools", "tools site"),
        (
            json!({"do": "query", "tools": tools, "where": "gpus"}),
            "/query/rows",
            "query rules.yml --tools site --where gpus",
        ),
        (json!({"do": "lint", "tools": tools, "rules": other}), "/lint", "lint other.yml --tools site"),
        (
            json!({"do": "diff", "tools": tools, "new": other}),
            "/diff",
            "diff --old rules.yml --new other.yml --tools site",
        ),
        (
            json!({"do": "decide", "tools": tools, "job": {"tool": FOLD}}),
            "/decision",
            "decide rules.yml --tools site --tool fold",
        ),
    ];
    let requests: String = cases.iter().map(|case| format!("{}\n", case.0)).collect();
    let folder = folder.with("other.yml", mistakes).with("requests", requests);
    let replies = folder.run("allot serve rules.yml < requests").json_lines();
    assert_eq!(replies.len(), cases.len());
    for ((_, part, command), reply) in cases.iter().zip(&replies) {
        assert_eq!(
            reply.pointer(part),
            Some(&folder.run(&format!("allot {command} --format json")).json()),
            "{command}"
        );
    }
}

#[test]
fn xml_that_only_has_a_like_name_raises_no_alarm() {
    let tool = |id| format!(r#"<tool id="{id}"><inputs><param name="depth" type="integer"/></inputs></tool>"#);
    let rules = "\
tools:
  shed.example.org/repos/lab/dexseq/dexseq/.*: {mem: 1}
  shed.example.org/repos/lab/dexseq/dexseq_count/.*: {mem: 2}
  shed.example.org/repos/lab/quast/quast/.*:
    rules: [{if: \"job.get_param_values(app).get('reference')\", mem: 3}]
  shed.example.org/tools/lab/ocr/ocr/.*: {mem: 4}
destinations: {local: {runner: local}}
";
    let folder =
        ["dewseq", "quast", "ocr"].iter().fold(Folder::new(), |it, id| it.with(&format!("xml/{id}.xml"), tool(id)));
    let found = folder.with("rules.yml", rules).run("allot lint rules.yml --tools xml --format json").json();
    let alarms = found.as_array().unwrap().iter().filter(|it| it["severity"] != "hint").map(|it| &it["help"]);
    assert_eq!(Vec::from_iter(alarms), ["did you mean `shed.example.org/repos/lab/ocr/ocr/.*`?"]);
}

#[test]
fn a_lock_file_blames_a_key_only_where_it_cannot_well_be_right() {
    let names = ["fold", "fold_plot", "tbprofiler", "tb_profile", "charts"];
    let lock = names.map(|name| format!("- {{name: {name}, owner: lab, tool_shed_url: shed.example.org}}\n")).concat();
    let keys = ["lab/fold/fold", "lab/fold/fold_plot", "lab/tbprofiler/tb_profile", "other/charts/charts"];
    let rules = keys.map(|key| format!("  shed.example.org/repos/{key}/.*: {{mem: 1}}\n")).concat();
    let folder =
        Folder::new().with("tools.yaml.lock", format!("tools:\n{lock}")).with("site.yml", format!("tools:\n{rules}"));
    let found = folder.run("allot lint site.yml --tools tools.yaml.lock --format json").json();
    let missing = found.as_array().unwrap().iter().filter(|it| it["code"] == "missing-tool");
    let missing = missing.map(|it| format!("{} {}", it["line"], it["severity"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(missing), ["3 warning", "4 hint", "5 hint"]);
}
