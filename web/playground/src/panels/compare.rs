//! What the edits so far do to jobs: `diff` against the rules as they were loaded.

use std::rc::Rc;

use allot_core::source::Place;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::engine::{Call, Lane, use_engine};
use crate::state::{Store, use_store};
use crate::widgets::{answered, count, place_link, prose, section};

const MOST_GROUPS: usize = 50;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    variables: Rc<str>,
    max_changes: u32,
}

/// The parts of `allot_core::diff::Report` that are shown. That type is built up job by job, and cannot be read back.
#[derive(Deserialize)]
struct Report {
    totals: Totals,
    groups: Vec<Group>,
    needs_host: Vec<HostNeed>,
    assumed: Vec<String>,
    not_probed: Vec<String>,
}

#[derive(Deserialize)]
struct Totals {
    jobs: usize,
    changed: usize,
}

#[derive(Deserialize)]
struct Group {
    causes: Vec<Cause>,
    outcomes: Vec<Outcome>,
}

#[derive(Deserialize)]
struct Cause {
    subject: String,
    edit: String,
    place: Option<Place>,
}

#[derive(Deserialize)]
struct Outcome {
    effect: String,
    summary: String,
    jobs: usize,
    example: Example,
}

#[derive(Deserialize)]
struct Example {
    job: String,
}

#[derive(Deserialize)]
struct HostNeed {
    message: String,
    jobs: usize,
}

#[component]
pub fn Compare() -> Html {
    let store = use_store();
    let (old, new) = (store.work.baseline.clone(), store.rules());
    let is_edited = old != new.files;
    let call = Call::function("diff", (old, new.files, Options { variables: new.variables, max_changes: 0 }));
    let report = use_engine::<Report, _>(Lane::Panel, is_edited.then_some(call));
    let rebase = store.on(|state, _| state.work.baseline = state.work.workspace.files.clone());
    html! {
        if is_edited {
            {answered(&store, &report, |report| changes(&store, report))}
            <div><button onclick={rebase}>{"Compare with the present rules from now on"}</button></div>
        } else {
            <p class="empty">{"The rules are as they were loaded. Edit them to see which jobs move, resize or break."}</p>
        }
    }
}

fn changes(store: &Store, Report { totals, groups, needs_host, assumed, not_probed }: &Report) -> Html {
    let need = |need: &HostNeed| html!(<li class="item"><p class="what">{count(need.jobs, "job")}{": "}{prose(&need.message)}</p></li>);
    let aside =
        |title: &str, items: &[String]| html!(if !items.is_empty() { <p class="hint">{title}{items.join(", ")}</p> });
    html! {
        <>
            <p role="status">
                <b>{format!("{} of {}", totals.changed, count(totals.jobs, "job"))}</b>
                {" made from the rules get another decision than from the rules as loaded."}
            </p>
            {for groups.iter().take(MOST_GROUPS).map(|group| caused(store, group))}
            if groups.len() > MOST_GROUPS { <p class="hint">{format!("and {} more causes", groups.len() - MOST_GROUPS)}</p> }
            {section("Unknown, for lack of the live host", needs_host.iter().map(need))}
            {aside("Assumed of the live host: ", assumed)}
            {aside("No job could be made for ", not_probed)}
        </>
    }
}

fn caused(store: &Store, Group { causes, outcomes }: &Group) -> Html {
    let cause = |Cause { subject, edit, place }: &Cause| html!(<p><b>{prose(&format!("{subject}: {edit}"))}</b>{" "}{place.as_ref().map(|place| place_link(store, place))}</p>);
    let outcome = |outcome: &Outcome| {
        let tone = match outcome.effect.as_str() {
            "broken" => "bad",
            "fixed" => "good",
            _ => "warn",
        };
        html! {
            <li class="item">
                <span class={classes!("chip", tone)}>{&outcome.effect}</span>
                <div class="what">
                    <p>{prose(&outcome.summary)}</p>
                    <p class="hint">{count(outcome.jobs, "job")}{", such as "}{prose(&outcome.example.job)}</p>
                </div>
            </li>
        }
    };
    html!(<section>{for causes.iter().map(cause)}<ul>{for outcomes.iter().map(outcome)}</ul></section>)
}
