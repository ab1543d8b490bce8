//! The job, as a form and as YAML. The YAML is what is kept; the form reads and rewrites it.

mod pairs;

use std::rc::Rc;

use allot_core::quantity::{self, format_bytes};
use allot_core::sweep::{OCTAVES, scaled};
use allot_workspace::job::JobDocument;
use yew::prelude::*;

use self::pairs::Pairs;
use crate::decision::use_live;
use crate::state::{Store, use_store};
use crate::widgets::{Field, YamlEditor, drawn_once, prose, suggestions, tab, typed};

#[component]
pub fn JobPane() -> Html {
    let store = use_store();
    let as_yaml = use_state(|| false);
    let job = use_memo(store.job(), |text| JobDocument::parse(text));
    let view = |title, yaml| {
        let choose = as_yaml.setter();
        tab(*as_yaml == yaml, (move |_| choose.set(yaml)).into(), title)
    };
    let on_edit = store.on(|state, text: Rc<str>| state.set_job(text));
    html! {
        <>
            <div class="bar">
                <h2>{"Job"}</h2>
                <div class="tabs" role="tablist" aria-label="Job view">{view("Form", false)}{view("YAML", true)}</div>
            </div>
            <div class="body stack" role="tabpanel" aria-label="Job">
                if *as_yaml {
                    <YamlEditor label="Job as YAML" text={store.job()} {on_edit} />
                } else if let Ok(job) = &*job {
                    <Form job={job.clone()} />
                }
                if let Err(problem) = &*job { <p class="banner bad">{"Mend the job's YAML first: "}{problem}</p> }
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct FormProps {
    job: JobDocument,
}

fn edit(store: &Store, change: fn(&mut JobDocument, &str)) -> Callback<String> {
    store.on(move |state, text: String| state.edit_job(|job| change(job, &text)))
}

#[component]
fn Form(FormProps { job }: &FormProps) -> Html {
    let store = use_store();
    let outline = use_live().outline.value;
    let lists = drawn_once(outline.as_ref(), |outline| {
        let lists = [("tools", &outline.tools), ("users", &outline.users), ("roles", &outline.roles)];
        lists.into_iter().map(|(id, values)| suggestions(id, values)).collect()
    });
    let (tool, email) = (job.text(&["tool", "id"]), job.text(&["user", "email"]));
    // A Tool Shed id is too long for its field, and its end says the most.
    let tool_end = tool.rmatch_indices('/').nth(1).map(|(at, _)| format!("…{}", &tool[at..]));
    html! {
        <>
            <div class="group">
                <Field label="Tool" list="tools" value={tool.clone()}
                    on_input={edit(&store, |job, id| job.set_text(&["tool", "id"], id))} />
                if let Some(end) = tool_end { <p class="hint">{end}</p> }
                <Field label="Version" placeholder="from the tool's id" value={job.text(&["tool", "version"])}
                    on_input={edit(&store, |job, version| job.set_text(&["tool", "version"], version))} />
            </div>
            <InputSize job={job.clone()} />
            <Pairs title="Parameters" noun="parameter" under="params" nested=true job={job.clone()} />
            <div class="group">
                <Field label="User" list="users" placeholder="anonymous" value={email.clone()}
                    on_input={edit(&store, JobDocument::set_user)} />
                <Field label="Roles" list="roles" value={job.roles()} disabled={email.is_empty()}
                    placeholder={if email.is_empty() { "needs a user" } else { "separated by commas" }}
                    on_input={edit(&store, JobDocument::set_roles)} />
                <Field label="History tags" placeholder="separated by commas" value={job.text(&["history_tags"])}
                    on_input={edit(&store, |job, tags| job.set_list(&["history_tags"], tags))} />
            </div>
            <Pairs title="Host answers" noun="answer" under="answers" nested=false job={job.clone()} />
            <div hidden=true>{lists}</div>
        </>
    }
}

fn input_sizes(job: &JobDocument) -> Vec<i64> {
    job.input_sizes().iter().map(|size| quantity::bytes(size).unwrap_or(0)).collect()
}

/// The bytes of all the job's inputs.
pub fn input_size(job: &JobDocument) -> i64 {
    input_sizes(job).into_iter().fold(0, i64::saturating_add)
}

/// In units if that loses nothing, and otherwise in bytes.
fn exactly(size: i64) -> String {
    Some(format_bytes(size as f64)).filter(|text| quantity::bytes(text) == Ok(size)).unwrap_or(size.to_string())
}

/// Several inputs keep their proportions.
pub fn set_input_size(job: &mut JobDocument, total: i64) {
    let sizes = Some(input_sizes(job)).filter(|sizes| !sizes.is_empty()).unwrap_or(vec![0]);
    job.set_input_sizes(&scaled(sizes, total).into_iter().map(exactly).collect::<Vec<_>>());
}

/// The slider has four notches for each doubling, after one for an empty input.
const LAST_NOTCH: u32 = (OCTAVES.end - OCTAVES.start) * 4 + 1;

fn size_at(notch: u32) -> i64 {
    notch.checked_sub(1).map_or(0, |step| i64::from(4 + step % 4) << (OCTAVES.start + step / 4 - 2))
}

/// The slider's size that is nearest to `size`.
pub fn round_size(size: i64) -> i64 {
    (0..=LAST_NOTCH).map(size_at).min_by_key(|notch| notch.abs_diff(size)).unwrap_or(0)
}

#[component]
fn InputSize(FormProps { job }: &FormProps) -> Html {
    let store = use_store();
    let unreadable = use_state(|| None::<String>);
    let (total, inputs) = (input_size(job), job.input_sizes().len());
    let resize = store.on(|state, total| state.edit_job(|job| set_input_size(job, total)));
    let oninput = resize.reform(|event: InputEvent| size_at(typed(&event).parse().unwrap_or(0)));
    let complain = unreadable.setter();
    let on_input = move |text: String| {
        let size = if text.trim().is_empty() { Ok(0) } else { quantity::bytes(&text) };
        complain.set(size.map(|size| resize.emit(size)).err());
    };
    let notch = (0..=LAST_NOTCH).rfind(|notch| size_at(*notch) <= total).unwrap_or(0);
    let (value, rounded) = (if inputs == 0 { String::new() } else { exactly(total) }, format_bytes(total as f64));
    let label = if inputs > 1 { format!("Input size, of all {inputs} inputs") } else { "Input size".into() };
    let forget = unreadable.setter();
    html! {
        <div class="group" onfocusout={move |_| forget.set(None)}>
            <Field {label} placeholder="such as 12 GiB" value={value.clone()} {on_input} />
            <input type="range" min="0" max={LAST_NOTCH.to_string()} value={notch.to_string()} {oninput}
                aria-label="Input size slider" aria-valuetext={rounded.clone()} />
            if let Some(problem) = &*unreadable {
                <p class="banner bad" role="alert">{prose(problem)}</p>
            } else if total > 0 && (value != rounded || total < 1024) {
                <p class="hint">{format!("A bare number is bytes: this is {rounded}.")}</p>
            }
        </div>
    }
}
