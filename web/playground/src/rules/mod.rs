//! The rules pane: the files, the editor, and what is found in them.

mod add;
mod list;
mod listing;
mod problems;
mod search;

use std::rc::Rc;

use allot_core::source::{Diagnostic, is_template};
use allot_workspace::{Document, File, Kind, Part};
use yew::prelude::*;

pub use self::list::{download, download_all};
pub use self::listing::add_nodes;
use self::problems::{Problems, apply_fix, use_findings};
use self::search::{Marks, Search};
use crate::decision::use_live;
use crate::engine::{Answer, Call, ask};
use crate::intake::Arrivals;
use crate::page::{self, json};
use crate::state::{State, Store, use_store};
use crate::widgets::{button, icon_button, use_editor, use_editor_update};

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Add,
    Rename,
    List,
}

#[component]
pub fn RulesPane() -> Html {
    let store = use_store();
    let (open, marks) = (use_state(|| None), use_state_eq(Marks::default));
    let setter = open.setter();
    let show = Callback::from(move |dialog| setter.set(dialog));
    let (on_close, opens) = (show.reform(|()| None), |dialog| show.reform(move |_| Some(dialog)));
    let findings = use_findings(&store);
    let mark = marks.setter();
    html! {
        <>
            <div class="bar">
                <h2>
                    <span class="label">{"Rules"}</span>
                    if store.work().example.is_some() {
                        <span class="chip" title="It leaves when you add your own rules">{"Example"}</span>
                    }
                </h2>
                <span class="tools">{store.document().map(|file| tools(&store, file, opens(Open::Rename)))}</span>
                <crate::folder::SaveButton />
                {button("plus", "Add files", opens(Open::Add))}
            </div>
            <Arrivals />
            if let Some(file) = store.document() {
                <list::FileTabs on_list={opens(Open::List)} />
                if let Some(calls) = store.search { <Search {calls} on_marks={move |found| mark.set(found)} /> }
                if file.kind == Kind::Listing { <listing::Nodes key={file.id.to_string()} listing={file.clone()} /> }
                <FileEditor file={file.clone()} findings={findings.clone()} marks={(*marks).clone()} />
                <Problems findings={findings.clone()} />
            } else {
                <div class="welcome stack">
                    <h2>{"Drop your rule files here"}</h2>
                    <p class="hint">{"TPV's files work as they are, Jinja templates too. They never leave this browser."}</p>
                    {button("upload", "Choose files…", (|_| page::pick_files()).into())}
                    {button("upload", "Open a site's folder…", (|_| page::pick_folder()).into())}
                </div>
            }
            {match *open {
                Some(Open::Add) => html!(<add::AddFiles {on_close} />),
                Some(Open::Rename) => html!(<add::Rename {on_close} />),
                Some(Open::List) => html!(<list::AllFiles {on_close} {findings} />),
                None => Html::default(),
            }}
        </>
    }
}

/// The buttons are set from the right, so that none moves under a second click when another file opens.
fn tools(store: &Store, file: &Document, rename: Callback<MouseEvent>) -> Html {
    let (id, saved) = (file.id, file.clone());
    html! {
        <>
            if is_template(&file.name) { {icon_button("braces", "Template variables", store.on(|state, _| open_variables(state)))} }
            if store.workspace().all(file.kind).count() > 1 && matches!(file.kind, Kind::Rules | Kind::Variables) {
                {icon_button("left", "Load this file earlier", store.on(move |state, _| state.session.move_file(id, -1)))}
                {icon_button("right", "Load this file later", store.on(move |state, _| state.session.move_file(id, 1)))}
            }
            if file.kind == Kind::Rules { {icon_button("format", "Format this file", format(store, file.file()))} }
            {icon_button("edit", "Rename this file", rename)}
            {icon_button("download", "Download this file", (move |_| download(&saved)).into())}
            {icon_button("trash", "Remove this file", store.on(|state, _| state.remove_file()))}
        </>
    }
}

fn open_variables(state: &mut State) {
    match state.workspace().all(Kind::Variables).last().map(|file| file.id) {
        Some(id) => state.open(id),
        None => drop(state.create(Kind::Variables, "", "")),
    }
}

fn format(store: &Store, file: File) -> Callback<MouseEvent> {
    let store = store.clone();
    Callback::from(move |_| {
        let file = file.clone();
        ask(&store, Call::function("format", (file.clone(),)), move |state, text: Rc<str>| match text {
            text if state.files().contains(&File { text: text.clone(), ..file.clone() }) => state.tell("It is tidy."),
            _ if !state.files().contains(&file) => state.tell("The file changed meanwhile. Format it again."),
            text => state.rewrite(&format!("formatting {}", file.name), &[File { text, ..file }]),
        });
    })
}

#[derive(PartialEq, Properties)]
struct FileEditorProps {
    file: Document,
    findings: Answer<Vec<Diagnostic>>,
    marks: Marks,
}

#[component]
fn FileEditor(FileEditorProps { file, findings, marks }: &FileEditorProps) -> Html {
    let (store, live, node) = (use_store(), use_live(), use_node_ref());
    let (part, known) = (Part::File(file.id), findings.clone());
    let on_event = store.on(move |state, (kind, detail): (String, String)| match kind.as_str() {
        "edit" => state.session.type_in(part, detail.into()),
        "rule" => state.ask_about(detail.into()),
        _ => serde_json::from_str(&detail).iter().for_each(|found| apply_fix(state, &known, found)),
    });
    let (editor, edits) = (use_editor(&node, on_event), store.session.edits_elsewhere(part));
    use_editor_update(&editor, (file.clone(), edits), |editor, (file, edits)| {
        editor.show(&file.id.to_string(), &file.name, json(&file.kind).trim_matches('"'), &file.text, *edits);
    });
    // When any of these changes, the editor has lost its marks or has another file's.
    let shown = (file.name.clone(), file.id, file.kind, edits);
    use_editor_update(&editor, (shown.clone(), marks.clone()), |editor, ((name, ..), marks)| {
        editor.set_matches(&marks.json_for(name));
    });
    use_editor_update(&editor, store.reveal.clone(), |editor, request| {
        request.iter().for_each(|(_, place)| editor.reveal(&json(place)));
    });
    // Between answers the editor moves the old marks along with the text.
    use_editor_update(&editor, (shown.clone(), findings.current().cloned()), |editor, ((name, ..), findings)| {
        if let Some(findings) = findings {
            let own: Vec<_> = findings.iter().filter(|it| *it.place.file == **name).collect();
            editor.set_diagnostics(&allot_workspace::wording::for_page(&json(&own)));
        }
    });
    use_editor_update(&editor, (shown, live.rule_marks(&file.name)), |editor, (_, marks)| {
        marks.iter().for_each(|marks| editor.set_rule_marks(marks));
    });
    html!(<div class="file" role="tabpanel" aria-label={file.name.clone()}><div class="editor" ref={node} /></div>)
}
