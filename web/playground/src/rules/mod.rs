//! The rules pane: the files, the editor, and what lint finds in them.

mod add;

use std::cell::RefCell;
use std::rc::Rc;

use allot_core::source::{Diagnostic, Severity};
use allot_workspace::File;
use yew::prelude::*;

use crate::decision::use_live;
use crate::engine::{Answer, Call, Lane, ask, use_engine};
use crate::page::{self, json};
use crate::state::{State, Store, use_store};
use crate::widgets::{button, count, drawn_once, icon_button, place_link, prose, tab, use_editor, use_editor_update};

const MOST_LISTED: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Add,
    Rename,
    Variables,
}

#[component]
pub fn RulesPane() -> Html {
    let store = use_store();
    let open = use_state(|| None);
    let setter = open.setter();
    let show = Callback::from(move |dialog| setter.set(dialog));
    let (on_close, opens) = (show.reform(|()| None), |dialog| show.reform(move |_| Some(dialog)));
    let lint = Call::on_files(store.rules(), "lint");
    let findings = use_engine::<Vec<Diagnostic>, _>(Lane::Check, store.file().map(|_| lint));
    let tabs = store.files().iter().enumerate().map(|(index, file)| {
        let label = html!(<><span class="order">{index + 1}</span>{file.name.clone()}</>);
        tab(index == store.open_file, store.on(move |state, _| state.open_file = index), label)
    });
    html! {
        <>
            <div class="bar">
                <h2>{"Rules"}</h2>
                if let Some(file) = store.file().cloned() {
                    if file.name.ends_with(".j2") { {icon_button("braces", "Template variables", opens(Open::Variables))} }
                    if store.files().len() > 1 {
                        {icon_button("left", "Load this file earlier", store.on(|state, _| state.move_file(-1)))}
                        {icon_button("right", "Load this file later", store.on(|state, _| state.move_file(1)))}
                    }
                    {icon_button("format", "Format this file", format(&store, file.clone()))}
                    {icon_button("edit", "Rename this file", opens(Open::Rename))}
                    {icon_button("download", "Download this file", (move |_| page::download(&file.name, &file.text)).into())}
                    {icon_button("trash", "Remove this file", store.on(|state, _| state.remove_file()))}
                }
                {button("plus", "Add files", opens(Open::Add))}
            </div>
            if let Some(file) = store.file() {
                <div class="tabs files" role="tablist" aria-label="Files, in load order">{for tabs}</div>
                <RuleEditor file={file.clone()} findings={findings.clone()} />
                <Problems {findings} />
            } else {
                <div class="welcome stack">
                    <h2>{"Drop your rule files here"}</h2>
                    <p class="hint">{"TPV's files work as they are, Jinja templates too. They never leave this browser."}</p>
                    {button("upload", "Choose files…", add::choose_files(&store))}
                </div>
            }
            {match *open {
                Some(Open::Add) => html!(<add::AddFiles {on_close} />),
                Some(Open::Rename) => html!(<add::Rename {on_close} />),
                Some(Open::Variables) => html!(<add::Variables {on_close} />),
                None => Html::default(),
            }}
        </>
    }
}

fn format(store: &Store, file: File) -> Callback<MouseEvent> {
    let store = store.clone();
    Callback::from(move |_| {
        let file = file.clone();
        ask(&store, Call::function("format", (file.clone(),)), move |state, text: String| match text {
            _ if !state.files().contains(&file) => state.tell("The file changed meanwhile. Format it again."),
            text if text == *file.text => state.tell("It is tidy already."),
            text => state.set_text(&file.name, text.into()),
        });
    })
}

/// A fix is only good for the text that lint read.
fn apply_fix(state: &mut State, findings: &Answer<Vec<Diagnostic>>, found: &Diagnostic) {
    match findings.current().filter(|all| all.contains(found)).and(found.fix.as_ref()) {
        Some(fix) => state.apply_fix(fix),
        None => state.tell("The rules are being checked again. Try the fix in a moment."),
    }
}

#[derive(PartialEq, Properties)]
struct RuleEditorProps {
    file: File,
    findings: Answer<Vec<Diagnostic>>,
}

#[component]
fn RuleEditor(RuleEditorProps { file, findings }: &RuleEditorProps) -> Html {
    let (store, live, node) = (use_store(), use_live(), use_node_ref());
    let (name, known) = (file.name.clone(), findings.clone());
    let on_event = store.on(move |state, (kind, detail): (String, String)| match kind.as_str() {
        "edit" => state.set_text(&name, detail.into()),
        "rule" => state.ask_about(detail.into()),
        _ => serde_json::from_str(&detail).iter().for_each(|found| apply_fix(state, &known, found)),
    });
    let editor = use_editor(&node, true, on_event);
    use_editor_update(&editor, file.clone(), |editor, file| editor.show(&file.name, &file.text));
    use_editor_update(&editor, store.reveal.clone(), |editor, request| {
        request.iter().for_each(|(_, place)| editor.reveal(&json(place)));
    });
    // Between answers the editor moves the old marks along with the text.
    use_editor_update(&editor, (file.name.clone(), findings.current().cloned()), |editor, (name, findings)| {
        if let Some(findings) = findings {
            editor.set_diagnostics(&json(&findings.iter().filter(|it| *it.place.file == **name).collect::<Vec<_>>()));
        }
    });
    use_editor_update(&editor, (file.name.clone(), live.rule_marks(&file.name)), |editor, (_, marks)| {
        marks.iter().for_each(|marks| editor.set_rule_marks(marks));
    });
    let reference = use_engine::<allot_core::data::Data, _>(Lane::Check, Some(Call::function("reference", ())));
    use_editor_update(&editor, (reference.value, live.outline.value), |editor, vocabulary| {
        editor.set_vocabulary(&json(vocabulary));
    });
    html!(<div class="file" role="tabpanel" aria-label={file.name.clone()}><div class="editor" ref={node} /></div>)
}

#[derive(PartialEq, Properties)]
struct ProblemsProps {
    findings: Answer<Vec<Diagnostic>>,
}

#[component]
fn Problems(ProblemsProps { findings }: &ProblemsProps) -> Html {
    let store = use_store();
    let all = worst_first(findings.value.as_deref().map_or(&[], Vec::as_slice));
    let counts = all.chunk_by(|one, other| one.severity == other.severity);
    let counts: Vec<_> = counts.map(|run| count(run.len(), name(run[0].severity))).collect();
    let summary = match (&findings.failure, &findings.value) {
        (Some(failure), _) => format!("Not checked: {}", failure.message),
        (_, None) => "Checking…".into(),
        _ if all.is_empty() => "No problems".into(),
        _ => counts.join(", "),
    };
    // A row outlives the drawing that made it, and a fix is only good while the findings are fresh.
    let latest = use_mut_ref(Answer::default);
    latest.replace(findings.clone());
    let rows = drawn_once(findings.value.as_ref(), move |all| {
        worst_first(all).into_iter().take(MOST_LISTED).map(|found| problem(&store, &latest, found)).collect()
    });
    html! {
        <details class="problems" open={all.first().is_some_and(|worst| worst.severity > Severity::Hint)}
            aria-busy={(!findings.fresh).to_string()}>
            <summary>{summary}</summary>
            <ul aria-label="Problems">{rows}</ul>
            if all.len() > MOST_LISTED { <p class="empty">{format!("and {} more", all.len() - MOST_LISTED)}</p> }
        </details>
    }
}

fn worst_first(all: &[Diagnostic]) -> Vec<&Diagnostic> {
    let mut all: Vec<_> = all.iter().collect();
    all.sort_by_key(|found| std::cmp::Reverse(found.severity));
    all
}

fn name(severity: Severity) -> &'static str {
    ["hint", "warning", "error"][severity as usize]
}

fn problem(store: &Store, findings: &Rc<RefCell<Answer<Vec<Diagnostic>>>>, found: &Diagnostic) -> Html {
    let fix = found.fix.as_ref().map(|fix| {
        let (findings, found) = (findings.clone(), found.clone());
        let onclick = store.on(move |state, _| apply_fix(state, &findings.borrow(), &found));
        html!(<button class="small" {onclick}><span>{prose(&fix.title)}</span></button>)
    });
    html! {
        <li class="item">
            <span class={classes!("dot", name(found.severity))} role="img" aria-label={name(found.severity)} />
            <div class="what">
                <p>{prose(&found.message)}</p>
                <p class="hint">{found.help.as_deref().map(prose)}{" "}<span class="code">{found.code.as_str()}</span></p>
                {fix}
            </div>
            {place_link(store, &found.place)}
        </li>
    }
}
