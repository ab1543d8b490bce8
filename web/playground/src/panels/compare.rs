//! What the edits so far do to jobs: `diff` against the rules as they were loaded.

use std::rc::Rc;

use allot_core::source::Place;
use allot_workspace::wording::with_short_numbers;
use allot_workspace::{Document, Id, Kind, Workspace};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::engine::{Call, Failure, Lane, use_engine};
use crate::state::{Rules, Store, use_store};
use crate::widgets::{answered, count, place_link, prose, section};

const MOST_GROUPS: usize = 50;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    old_variables: Rc<str>,
    variables: Rc<str>,
    max_changes: u32,
}

/// The parts of `allot_core::diff::Report` that are shown. That type is built up job by job, and cannot be read back.
#[derive(Deserialize)]
struct Report {
    totals: Totals,
    #[serde(default)]
    edits: Vec<Account>,
    stopped: Option<String>,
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

/// What came of one edit.
#[derive(Deserialize)]
struct Account {
    subject: String,
    edit: String,
    place: Option<Place>,
    standing: String,
    keys: Vec<EditedKey>,
}

#[derive(Deserialize)]
struct EditedKey {
    key: String,
    standing: String,
    reason: Option<String>,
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
    let loaded =
        use_memo(store.work().as_loaded(), |loaded| Rules { files: loaded.rules(), variables: loaded.variables() });
    let (old, new) = ((*loaded).clone(), store.rules());
    let is_edited = old != new;
    // Asked apart, since a fault in the old files must not be taken for one in those on screen.
    let old_loads = is_edited.then(|| Call::method(old.clone(), "decide", ("tool: any",)));
    let old_loads = use_engine::<IgnoredAny, _>(Lane::Panel, old_loads);
    let options = Options { old_variables: old.variables, variables: new.variables, max_changes: 0 };
    let call = Call::function("diff", (old.files, new.files, options));
    let report = use_engine::<Report, _>(Lane::Panel, old_loads.current().map(|_| call));
    let rebase = store.on(|state, _| state.session.count_as_loaded(None));
    html! {
        if is_edited {
            if let Some(failure) = &old_loads.failure {
                {unloadable(failure, old_loads.fresh)}
            } else {
                {answered(&store, &report, |report| changes(&store, report))}
            }
            {section("Since the files were loaded", edits(&store.work().as_loaded(), store.workspace()).into_iter().map(|it| edit(&store, it)))}
            <div><button class="long" onclick={rebase}>{"Compare with the present rules from now on"}</button></div>
        } else {
            <p class="empty">{"The rules and variables are as they were loaded. Edit them, or add a file, to see which jobs move, resize or break."}</p>
        }
    }
}

fn unloadable(failure: &Failure, is_fresh: bool) -> Html {
    let first = failure.diagnostics.first();
    let fault = first
        .map_or(failure.message.clone(), |first| format!("{} (at {}, as it was then)", first.message, first.place));
    html! {
        <div class="group" aria-busy={(!is_fresh).to_string()}>
            <p class="banner">{"There is nothing to compare with, because the files as they were loaded could not be read."}</p>
            <p class="hint">{"This is about the file as loaded, not as it is now: "}{prose(&fault)}</p>
        </div>
    }
}

/// Each difference in what the engine is given, with the file that it is in.
fn edits(old: &Workspace, new: &Workspace) -> Vec<(Option<Id>, String)> {
    let counts = |file: &&Document| matches!(file.kind, Kind::Rules | Kind::Variables);
    let (before, after) = (|| old.files.iter().filter(counts), || new.files.iter().filter(counts));
    let present = after().filter_map(|file| match before().find(|was| was.id == file.id) {
        None => Some((file, "added")),
        Some(was) if was.text != file.text || was.kind != file.kind => Some((file, "changed")),
        Some(was) => (was.name != file.name).then_some((file, "renamed")),
    });
    let removed = before().filter(|was| after().all(|file| file.id != was.id)).map(|was| (was, "removed"));
    let order = |own: &Workspace, other: &Workspace| -> Vec<Id> {
        own.files
            .iter()
            .filter(counts)
            .map(|file| file.id)
            .filter(|id| other.get(*id).filter(counts).is_some())
            .collect()
    };
    let moved = (order(old, new) != order(new, old)).then(|| (None, "The load order was changed.".into()));
    present
        .chain(removed)
        .map(|(file, verb)| (Some(file.id), format!("{} was {verb}.", file.name)))
        .chain(moved)
        .collect()
}

fn edit(store: &Store, (file, sentence): (Option<Id>, String)) -> Html {
    let onclick = store.on(move |state, _| state.session.count_as_loaded(file));
    html! {
        <li class="item" key={sentence.clone()}>
            <p class="what">{&sentence}</p>
            if file.is_some() { <button class="small" title="Leave this out of the comparison" {onclick}>{"Count as loaded"}</button> }
        </li>
    }
}

fn changes(store: &Store, report: &Report) -> Html {
    let Report { totals, edits, stopped, groups, needs_host, assumed, not_probed } = report;
    // An edit that moves jobs by one key may still be unproven in another.
    let is_open = |it: &&Account| it.standing == "none_found" || it.keys.iter().any(|key| key.standing == "none_found");
    let open: Vec<_> = edits.iter().filter(is_open).collect();
    let harmless: Vec<_> = edits.iter().filter(|it| it.standing == "harmless").collect();
    let assumed: Vec<_> = assumed.iter().map(|answer| answer.replace(r#"$host="idle""#, "that it is idle")).collect();
    let need = |need: &HostNeed| html!(<li class="item"><p class="what">{count(need.jobs, "job")}{": "}{prose(&need.message)}</p></li>);
    let aside = |title: &str, items: &[String]| html!(if !items.is_empty() { <p class="hint">{title}{prose(&items.join(", "))}</p> });
    html! {
        <>
            <p role="status">
                <b>{format!("{} of {}", totals.changed, count(totals.jobs, "job"))}</b>
                {" made from the rules get another decision than from the rules as loaded."}
            </p>
            if !open.is_empty() {
                <p class="banner warn">{format!("Other jobs may change: for {}, no job was found and no proof that there is none.", count(open.len(), "edit"))}</p>
            }
            if let Some(limit) = stopped { <p class="banner warn">{"The search was given up: "}{prose(limit)}</p> }
            {for groups.iter().take(MOST_GROUPS).map(|group| caused(store, group))}
            if groups.len() > MOST_GROUPS { <p class="hint">{format!("and {} more causes", groups.len() - MOST_GROUPS)}</p> }
            {accounts(store, "Not shown to be harmless", &open)}
            {accounts(store, "Can change no job", &harmless)}
            {section("Unknown, for lack of the live host", needs_host.iter().map(need))}
            {aside("Assumed of the live host: ", &assumed)}
            {aside("No job could be made for ", not_probed)}
        </>
    }
}

fn accounts(store: &Store, title: &str, all: &[&Account]) -> Html {
    let key = |EditedKey { key, reason, .. }: &EditedKey| {
        let reason = reason.as_deref().unwrap_or("no job was found");
        html!(<p class="hint">if !key.is_empty() { <code>{key}</code>{": "} }{prose(reason)}</p>)
    };
    let row = |Account { subject, edit, place, keys, .. }: &&Account| {
        html! {
            <li class="item">
                <div class="what">
                    <p>{prose(&format!("{subject}: {edit}"))}</p>
                    {for keys.iter().filter(|key| key.standing != "changes_jobs").map(key)}
                </div>
                {place.as_ref().map(|place| place_link(store, place))}
            </li>
        }
    };
    let more = all.len().checked_sub(MOST_GROUPS).filter(|more| *more > 0);
    section(
        title,
        all.iter()
            .take(MOST_GROUPS)
            .map(row)
            .chain(more.map(|more| html!(<li class="item hint">{format!("and {more} more")}</li>))),
    )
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
                    <p>{prose(&with_short_numbers(&outcome.summary))}</p>
                    <p class="hint">{count(outcome.jobs, "job")}{", such as "}{prose(&outcome.example.job)}</p>
                </div>
            </li>
        }
    };
    html!(<section>{for causes.iter().map(cause)}<ul>{for outcomes.iter().map(outcome)}</ul></section>)
}
