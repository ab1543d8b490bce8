//! What is found wrong in the files, and the list of it under the editor.

use std::cell::RefCell;
use std::rc::Rc;

use allot_core::source::{Diagnostic, Severity};
use allot_workspace::{Document, Kind};
use serde::de::IgnoredAny;
use yew::prelude::*;

use crate::choices::use_choice;
use crate::decision::use_live;
use crate::engine::{Answer, Call, Lane, use_engine};
use crate::page;
use crate::state::{State, Store, use_store};
use crate::widgets::{count, drawn_once, place_link, prose};

const MOST_LISTED: usize = 200;

/// What lint finds in the rules, and what keeps the variables or the open suite from being read.
#[hook]
pub fn use_findings(store: &Store) -> Answer<Vec<Diagnostic>> {
    let lint = store.document().map(|_| Call::on_files(store.rules(), "lint"));
    let lint = use_engine::<Vec<Diagnostic>, _>(Lane::Check, lint);
    let suite = store.document().filter(|file| file.kind == Kind::Tests && !file.text.trim().is_empty());
    let suite = suite.map(Document::file);
    let run = suite.clone().map(|suite| Call::method(store.rules(), "test", (suite,)));
    let run = use_engine::<IgnoredAny, _>(Lane::Check, run);
    let fresh = lint.fresh && (run.fresh || suite.is_none());
    let failure = lint.failure.clone().filter(|failure| failure.diagnostics.is_empty());
    let value = use_memo((lint, run.failure, suite.map(|suite| suite.name)), |(lint, run, suite)| {
        let in_rules = lint.failure.as_ref().map(|failure| &failure.diagnostics).or(lint.value.as_deref())?;
        let in_suite = run.iter().flat_map(|failure| &failure.diagnostics);
        let in_suite = in_suite.filter(|found| suite.as_deref() == Some(&found.place.file));
        Some(Rc::new(in_suite.chain(in_rules).cloned().collect()))
    });
    Answer { value: (*value).clone(), failure, fresh }
}

/// A fix is only good for the text that lint read.
pub fn apply_fix(state: &mut State, findings: &Answer<Vec<Diagnostic>>, found: &Diagnostic) {
    match findings.current().filter(|all| all.contains(found)).and(found.fix.as_ref()) {
        Some(fix) => state.apply_fix(fix),
        None => state.tell("The rules are being checked again. Try the fix in a moment."),
    }
}

#[derive(PartialEq, Properties)]
pub struct ProblemsProps {
    pub findings: Answer<Vec<Diagnostic>>,
}

#[component]
pub fn Problems(ProblemsProps { findings }: &ProblemsProps) -> Html {
    let store = use_store();
    // The same check gives the editor its completions and its marks.
    let is_checking = !use_live().outline.fresh || !findings.fresh;
    let all = worst_first(findings.value.as_deref().map_or(&[], Vec::as_slice));
    let counts = all.chunk_by(|one, other| one.severity == other.severity);
    let counts: Vec<_> = counts.map(|run| count(run.len(), name(run[0].severity))).collect();
    let summary = match (&findings.failure, &findings.value) {
        (Some(failure), _) => format!("Not checked: {}", failure.message),
        (_, None) => "Checking…".into(),
        _ if all.is_empty() => "No problems".into(),
        _ => counts.join(", "),
    };
    // On a small screen, or beside the search, the list would take the editor's room, so it opens only when asked.
    let chosen = use_choice::<Option<bool>>("shows problems");
    let is_serious = all.first().is_some_and(|worst| worst.severity > Severity::Hint);
    let is_open = chosen.unwrap_or(is_serious && !page::is_small_screen() && store.search.is_none());
    let worst = all
        .first()
        .filter(|_| is_serious && !is_open)
        .map(|worst| html!(<span class="hint">{prose(&worst.message)}</span>));
    let onclick = move |event: MouseEvent| {
        event.prevent_default();
        chosen.set(Some(!is_open));
    };
    // A row outlives the drawing that made it, and a fix is only good while the findings are fresh.
    let latest = use_mut_ref(Answer::default);
    latest.replace(findings.clone());
    let rows = drawn_once(findings.value.as_ref(), move |all| {
        worst_first(all).into_iter().take(MOST_LISTED).map(|found| problem(&store, &latest, found)).collect()
    });
    html! {
        <details class="problems" open={is_open} aria-busy={is_checking.to_string()}>
            <summary {onclick}>{prose(&summary)}{worst}</summary>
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
