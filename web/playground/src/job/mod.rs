//! The job, as a form and as YAML. The YAML is what is kept; each field of the form changes its own part of that text.

mod field;
mod pairs;
mod request;
mod tool;

use std::rc::Rc;

use allot_core::quantity::format_bytes;
use allot_workspace::job::JobDocument;
use allot_workspace::job::size::{LAST_NOTCH, in_units, notch_near, size_at};
use yew::prelude::*;

use self::field::{JobField, Part};
pub use self::field::{first_click, use_typing};
use self::pairs::Pairs;
use self::request::{Paste, Request};
use self::tool::{ToolControls, ToolSearch, use_tool_form};
use crate::decision::use_live;
use crate::state::use_store;
use crate::widgets::{YamlEditor, drawn_once, prose, suggestions, tab, typed};

#[component]
pub fn JobPane() -> Html {
    let store = use_store();
    let as_yaml = use_state(|| false);
    let job = use_memo(store.job(), |text| JobDocument::parse(text));
    let view = |title, yaml| {
        let choose = as_yaml.setter();
        tab(*as_yaml == yaml, (move |_| choose.set(yaml)).into(), title)
    };
    // The dialog's first text and whether it is for a real job, while it is open.
    let pasting = use_state(|| None::<(Rc<str>, bool)>);
    let paste = |opened: Option<(Rc<str>, bool)>| {
        let set = pasting.setter();
        Callback::from(move |()| set.set(opened.clone()))
    };
    let is_script = store.job().lines().any(|line| line.starts_with("#SBATCH") || line.starts_with("sbatch "));
    let is_script = is_script && !(*job).as_ref().is_ok_and(|job| job.get(&["tool"]).is_some());
    let on_edit = store.on(|state, text: Rc<str>| state.set_job(text));
    html! {
        <>
            <div class="bar">
                <h2>{"Job"}</h2>
                <div class="tabs" role="tablist" aria-label="Job view">{view("Form", false)}{view("YAML", true)}</div>
            </div>
            <div class="body stack" role="tabpanel" aria-label="Job">
                <div class="row wrap">
                    <button class="small" onclick={paste(Some((Rc::default(), false))).reform(drop)}>{"Paste an sbatch line or script"}</button>
                    <button class="small" onclick={paste(Some((Rc::default(), true))).reform(drop)}>{"Paste a real job"}</button>
                </div>
                if *as_yaml {
                    <YamlEditor label="Job as YAML" text={store.job()} {on_edit} />
                } else if let Ok(job) = &*job {
                    <Form job={job.clone()} />
                }
                if is_script {
                    <div><button class="primary" onclick={paste(Some((store.job(), false))).reform(drop)}>{"Read it as sbatch does"}</button></div>
                } else if let Err(problem) = &*job { <p class="banner bad">{"Mend the job's YAML first: "}{prose(problem)}</p> }
            </div>
            if let Some((text, is_real)) = (*pasting).clone() { <Paste {text} {is_real} on_close={paste(None)} /> }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct FormProps {
    job: JobDocument,
}

#[component]
fn Form(FormProps { job }: &FormProps) -> Html {
    let outline = use_live().outline.value;
    let lists = drawn_once(outline.as_ref(), |outline| {
        let lists = [("tools", &outline.tools), ("users", &outline.users), ("roles", &outline.roles)];
        lists.into_iter().map(|(id, values)| suggestions(id, values)).collect()
    });
    let (form, is_busy) = use_tool_form();
    let (tool, is_anonymous) = (job.text(&["tool", "id"]), job.get(&["user"]).is_none());
    // A Tool Shed id is too long for its field, and its end says the most.
    let tool_end = tool.rmatch_indices('/').nth(1).map(|(at, _)| format!("…{}", &tool[at..]));
    html! {
        <>
            <div class="group" aria-busy={is_busy.to_string()}>
                <ToolSearch />
                <JobField label="Tool" list="tools" part={Part::Tool} job={job.clone()} />
                if let Some(end) = tool_end { <p class="hint">{end}</p> }
                <JobField label="Version" placeholder="from the tool's id" part={Part::Text(&["tool", "version"])}
                    job={job.clone()} />
            </div>
            if let Some(form) = form { <ToolControls {form} job={job.clone()} /> }
            <Request job={job.clone()} />
            <InputSize job={job.clone()} />
            <Pairs title="Parameters" noun="parameter" under="params" nested=true job={job.clone()} />
            <div class="group">
                <JobField label="User" list="users" placeholder="anonymous" part={Part::User} job={job.clone()} />
                <JobField label="Roles" list="roles" part={Part::Names(&["user", "roles"])} job={job.clone()}
                    disabled={is_anonymous} placeholder={if is_anonymous { "needs a user" } else { "separated by commas" }} />
                <JobField label="History tags" placeholder="separated by commas" part={Part::Names(&["history_tags"])}
                    job={job.clone()} />
            </div>
            <Pairs title="Host answers" noun="answer" under="answers" nested=false job={job.clone()} />
            <div hidden=true>{lists}</div>
        </>
    }
}

#[component]
fn InputSize(FormProps { job }: &FormProps) -> Html {
    let (store, typing) = (use_store(), use_typing(job));
    let (total, inputs) = (job.input_size(), job.input_sizes().len());
    let oninput = move |event: InputEvent| {
        let size = size_at(typed(&event).parse().unwrap_or(0));
        if let (_, Err(reason)) = typing.emit(Box::new(move |job| job.set_input_size(size))) {
            store.update(move |state| state.complain(format!("The size was not changed: {reason}.")));
        }
    };
    let label = if inputs > 1 { format!("Input size, of all {inputs} inputs") } else { "Input size".into() };
    html! {
        <div class="group">
            <JobField {label} placeholder="such as 12 GiB" part={Part::InputSize} job={job.clone()} />
            <input type="range" min="0" max={LAST_NOTCH.to_string()} value={notch_near(total).to_string()} {oninput}
                aria-label="Input size slider" aria-valuetext={format_bytes(total as f64)} />
            if in_units(total).is_none() {
                <p class="hint">{format!("Exactly {} bytes.", with_commas(total))}</p>
            } else if (1..1024).contains(&total) {
                <p class="hint">{"A bare number is bytes."}</p>
            }
        </div>
    }
}

fn with_commas(number: i64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}
