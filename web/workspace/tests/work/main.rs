//! The work: its history, the adding of files, its stored forms and its export.

mod adding;
mod export;
mod history;
mod stored;
mod walk;

use allot_workspace::adding::{Answers, Incoming};
use allot_workspace::{Document, Id, Kind, Part, Session, Workspace};

const RULES: &str = "tools:\n  t: {cores: 1}\ndestinations:\n  d: {runner: local}\n";
const SUITE: &str = "version: 1\nrules: [rules.yml]\ntests:\n  - {job: {tool: t}, expect: {cores: 1}}\n";

fn example() -> Workspace {
    let files = [(Kind::Rules, RULES), (Kind::Variables, "made: up\n"), (Kind::Tests, SUITE)];
    let files = files.map(|(kind, text)| Document::new(kind, kind.usual_name(), text));
    Workspace { files: files.into(), job: "tool: t\n".into(), ..Workspace::default() }.made_up()
}

fn incoming(files: &[(&str, &str)]) -> Vec<Incoming> {
    files.iter().map(|(name, text)| Incoming::read(name, text.as_bytes()).unwrap()).collect()
}

/// A session that has these files of the user's own.
fn site(files: &[(&str, &str)]) -> Session {
    let mut session = Session::start(&Workspace::default(), 1);
    session.add(&incoming(files), Answers::default());
    session
}

fn names(session: &Session) -> Vec<&str> {
    session.workspace().files.iter().map(|file| &*file.name).collect()
}

fn id(session: &Session, name: &str) -> Id {
    session.workspace().named(name).unwrap().id
}

fn text<'a>(session: &'a Session, name: &str) -> &'a str {
    &session.workspace().named(name).unwrap().text
}

fn type_in(session: &mut Session, name: &str, text: &str) {
    session.type_in(Part::File(id(session, name)), text.into());
}
