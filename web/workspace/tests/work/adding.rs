use allot_workspace::adding::{Answers, Incoming, Question};
use allot_workspace::recognise::{Content, recognise};
use allot_workspace::{Document, HeldFile, Kind, Part, Session, Workspace, link, own_name, search};

use crate::{RULES, SUITE, example, id, incoming, names, site, text, type_in};

const KEEP: Answers = Answers { keeps_example: Some(true), replaces_copies: Some(false) };
const REPLACE: Answers = Answers { keeps_example: Some(false), replaces_copies: Some(true) };

fn history(number: u32) -> HeldFile {
    HeldFile { number, name: format!("{number}.csv").into(), made_up: false }
}

#[test]
fn files_are_recognised() {
    let rules = [
        ("a.yml", RULES),
        ("vars.yml", RULES),
        ("tests.yml", "---\nusers:\n"),
        ("a.yml.jinja2", "{% include 'x' %}"),
        ("a.yml", "Tools:\n  t: {cores: 1}"),
        ("a.yml", "destination:\n  d: {runner: local}"),
        ("a.yml", "a: 1\nb: 2\ntools:\n  t: {cores: 1}"),
        ("a.txt", "tools:\n\tt: ["),
        ("a.json", r#"{"tools": {"t": {"cores": 1}}}"#),
        ("", "tools: {}"),
        ("a.yml", "# nothing yet"),
    ];
    let variables = [
        ("all.yml", "data_root: /data\npartitions: {a: {mem: 1}}"),
        ("galaxy.yml", "users: [ann, bo]\nroot: /srv"),
        ("vars.yml", "users: {ann: {uid: 1}}\nroot: /srv"),
        ("vars.yml", "tool: bwa"),
        ("site_vars.yml", "a: ["),
        ("", "cores: 5"),
        ("all.yml", "key: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  61\nroot: /a\nroot: /b"),
        ("secret.yml", "$ANSIBLE_VAULT;1.1;AES256\n61"),
    ];
    let tests = [("a.yml", SUITE), ("a.yml", "tests:\n  - job: {tool: t}"), ("tests.yml", "version: [")];
    let listings = [
        ("sinfo.txt", "NODELIST|PARTITION|CPUS|MEMORY\nn1|main|8|16000\n"),
        ("nodes", "NodeName=n1 CPUTot=8\n   RealMemory=16000\n"),
        ("", "n1|main|8|16000|gpu:a100:1|(null)|1-00:00:00\n"),
        ("slots.json", r#"[{"Machine": "n1", "TotalCpus": 8}]"#),
        ("nodes.json", r#"{"apiVersion": "v1", "kind": "List", "items": []}"#),
        ("cards.csv", "name, memory.total [MiB]\nTesla T4, 15360 MiB\n"),
    ];
    let all: [&[_]; 4] = [&rules, &variables, &tests, &listings];
    for (kind, (name, text)) in
        Kind::ALL.into_iter().zip(all).flat_map(|(kind, all)| all.iter().map(move |it| (kind, it)))
    {
        assert_eq!(recognise(name, text), Content::File(kind), "{name}: {text}");
    }
    assert_eq!(recognise("a.yml", "tool: {id: bwa}\nuser: ann"), Content::Job);
}

#[test]
fn a_file_is_given_back_as_it_came() {
    let text = "# 🧬\r\ntools:\n  t: {}\r";
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for text in [text.to_owned(), format!("\u{feff}{text}")] {
        for bytes in [text.clone().into_bytes(), wide(&text, u16::to_le_bytes), wide(&text, u16::to_be_bytes)] {
            let mut session = site(&[]);
            session.add(&[Incoming::read("a.yml", &bytes).unwrap()], Answers::default());
            let shared = link::decode(&link::encode(session.workspace())).unwrap();
            assert_eq!((shared.files[0].kind, shared.files[0].bytes()), (Kind::Rules, bytes));
        }
    }
}

#[test]
fn an_unedited_example_leaves_as_a_whole() {
    let mut session = site(&[]);
    session.open_example(&example(), Some(history(1)));
    let files = incoming(&[("rules.yml", RULES), ("site.yml", "tools: {}")]);
    assert_eq!(session.question(&files, Answers::default()), None);
    session.add(&files, Answers::default());
    assert_eq!(names(&session), ["rules.yml", "site.yml"]);
    assert_eq!(session.workspace().job, Workspace::default().job);
    assert!(session.work().histories.is_empty() && session.shelf.is_empty());
    assert_eq!(session.work().as_loaded(), *session.workspace());
}

#[test]
fn an_edited_example_is_asked_about() {
    let edits: [fn(&mut Session); 4] = [
        |session| type_in(session, "rules.yml", "tools: {}"),
        |session| session.type_in(Part::Job, "tool: t\nuser: ann".into()),
        |session| session.remove(id(session, "tests.yml")),
        // The one who opens a link cannot know what was changed.
        |session| session.open_link(&link::decode(&link::encode(session.workspace())).unwrap()),
    ];
    let files = incoming(&[("site.yml", RULES)]);
    for edit in edits {
        let mut session = Session::start(&example(), 1);
        edit(&mut session);
        assert_eq!(session.question(&files, Answers::default()), Some(Question::Example));
        let (mut keeping, edited) = (session.clone(), session.work().clone());
        session.add(&files, REPLACE);
        assert_eq!(names(&session), ["site.yml"]);
        assert!(session.shelf[0].thing.is_in(&edited));
        keeping.add(&files, KEEP);
        assert_eq!(names(&keeping)[..2], ["rules.yml", "site.yml"]);
        assert_eq!(keeping.question(&incoming(&[("more.yml", RULES)]), Answers::default()), None);
    }
}

#[test]
fn what_is_the_users_own_stays_when_the_example_leaves() {
    let mut session = Session::start(&example(), 1);
    let variables = incoming(&[("all.yml", "root: /srv")]);
    assert_eq!(session.question(&variables, Answers::default()), Some(Question::Example));
    session.add(&variables, KEEP);
    session.type_in(Part::Job, "tool: bwa".into());
    session.add_histories(&[history(2)]);
    session.add(&incoming(&[("site.yml", RULES)]), Answers::default());
    assert_eq!((names(&session), &*session.workspace().job), (vec!["site.yml", "all.yml"], "tool: bwa"));
    assert_eq!(*session.work().histories, [history(2)]);
}

#[test]
fn a_made_up_history_meets_no_real_one_and_no_real_rules() {
    let mut session = site(&[]);
    session.open_example(&example(), Some(history(1)));
    let mut keeping = session.clone();
    session.add_histories(&[history(2)]);
    assert_eq!(*session.work().histories, [history(2)]);
    keeping.add(&incoming(&[("site.yml", RULES)]), KEEP);
    assert!(keeping.work().histories.is_empty());
}

#[test]
fn a_newer_copy_replaces_the_file_that_it_is_most_like() {
    let (shared, own) = ("tools:\n  a: {}\n  b: {}\n", "tools:\n  x: {}\n  y: {}\n");
    let mut session = site(&[("tools.yml", shared)]);
    session.add(&incoming(&[("tools.yml", own)]), KEEP);
    assert_eq!(names(&session), ["tools.yml", "2/tools.yml"]);
    assert_eq!(own_name(names(&session)[1]), "tools.yml");
    assert_eq!(session.question(&incoming(&[("tools.yml", own)]), Answers::default()), None);
    for (name, new, open) in
        [("tools.yml", "tools:\n  a: {}\n", "tools.yml"), ("tools (1).yml", "tools:\n  y: {}\n", "2/tools.yml")]
    {
        let files = incoming(&[(name, new)]);
        assert_eq!(
            session.question(&files, Answers::default()),
            Some(Question::Copies(vec![(name.into(), open.into())]))
        );
        session.add(&files, REPLACE);
        assert_eq!((text(&session, open), names(&session).len()), (new, 2));
    }
}

#[test]
fn files_that_arrive_apart_load_in_the_order_asked_for() {
    let mut session = site(&[]);
    for (place, name) in [(2, "c.yml"), (0, "a.yml"), (1, "b.yml")] {
        let file = Incoming { turn: Some((7, place)), ..incoming(&[(name, RULES)]).remove(0) };
        session.add(&[file], Answers::default());
    }
    assert_eq!(names(&session), ["a.yml", "b.yml", "c.yml"]);
    assert_eq!(session.work().as_loaded(), *session.workspace());
    session.add(&incoming(&[("override.yml", RULES)]), Answers::default());
    assert_eq!(session.work().baseline.len(), 3);
}

#[test]
fn a_destination_has_one_file_of_nodes() {
    let mut session = site(&[("a.yml", RULES)]);
    for (destination, nodes) in [("d", "old"), ("d", "new"), ("e", "other")] {
        session.set_nodes(destination, Document::new(Kind::Listing, "listing.txt", nodes), nodes).unwrap();
    }
    assert_eq!(names(&session), ["a.yml", "nodes.yml", "nodes-e.yml", "listing.txt", "listing-e.txt"]);
    assert_eq!(text(&session, "nodes.yml"), "new");
}

#[test]
fn the_search_covers_every_file_in_any_letter_case() {
    let session = site(&[("a.yml", "tools:\r\n  İé: {} # GPU gpu\n"), ("vars.yml", "\rGpus: 1")]);
    let found = search::find(session.workspace(), "gPu", id(&session, "a.yml"));
    let places: Vec<_> =
        found.iter().map(|it| (it.place.to_string(), it.place.column, it.excerpt[1].as_str())).collect();
    assert_eq!(places, [("a.yml:2".into(), 12, "GPU"), ("a.yml:2".into(), 16, "gpu"), ("vars.yml:2".into(), 1, "Gpu")]);
    assert_eq!(search::find(session.workspace(), "gpu", id(&session, "vars.yml"))[0], found[2]);
    assert!(search::find(session.workspace(), "", id(&session, "a.yml")).is_empty());
}

#[test]
fn compare_starts_from_the_first_rules_that_can_place_a_job() {
    let mut session = site(&[("shared.yml", "tools: {t: {cores: 2}}\ndestinations: {base: {abstract: true}}")]);
    session.add(&incoming(&[("site.yml", RULES)]), Answers::default());
    assert_eq!(session.work().as_loaded(), *session.workspace());
    let loaded = session.work().as_loaded();
    session.add(&incoming(&[("override.yml", "tools: {t: {cores: 3}}")]), Answers::default());
    assert_eq!(session.work().as_loaded(), loaded);
}
