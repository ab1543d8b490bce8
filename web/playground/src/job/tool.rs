//! Where the site's tools are known: finding one by its name, and its own form.

use std::rc::Rc;

use allot_core::data::Data;
use allot_workspace::job::{JobDocument, Outcome};
use serde::Deserialize;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::field::{JobField, Part, borrowed, present_job};
use crate::engine::{Call, Lane, use_engine};
use crate::state::{Store, use_store};
use crate::widgets::{checkbox, typed};

const MOST_FOUND: usize = 8;

#[derive(Deserialize)]
struct ToolName {
    id: Rc<str>,
    label: String,
}

#[derive(PartialEq, Deserialize)]
pub struct Form {
    title: String,
    controls: Vec<Control>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Control {
    path: Vec<String>,
    label: String,
    kind: String,
    value: String,
    options: Vec<(String, String)>,
    opens: Vec<String>,
}

fn change_job(store: &Store, change: impl FnOnce(&mut JobDocument) -> Outcome) {
    let changed = present_job(store).and_then(|mut job| change(&mut job).map(|()| job));
    store.update(move |state| match changed {
        Ok(changed) => state.edit_job(|job| *job = changed),
        Err(reason) => state.complain(format!("The job was not changed: {reason}.")),
    });
}

#[component]
pub fn ToolSearch() -> Html {
    let (store, wanted) = (use_store(), use_state(String::new));
    let has_tools = !store.workspace().site.tools.is_empty();
    let call = (has_tools && !wanted.trim().is_empty()).then(|| Call::function("toolNames", (store.rules(),)));
    let (is_asked, names) = (call.is_some(), use_engine::<Vec<ToolName>, _>(Lane::Live, call));
    if !has_tools {
        return Html::default();
    }
    let words = wanted.to_lowercase();
    let has_words = |name: &&ToolName| {
        let text = format!("{} {}", name.label, name.id).to_lowercase();
        is_asked && words.split_whitespace().all(|word| text.contains(word))
    };
    let found: Vec<&ToolName> = names.value.iter().flat_map(|all| all.iter()).filter(has_words).collect();
    let choice = |ToolName { id, label }: &&ToolName| {
        let (store, chosen, clear) = (store.clone(), id.clone(), wanted.setter());
        let onclick = move |_| {
            clear.set(String::new());
            // Another tool's parameters would not fit this one's form.
            change_job(&store, |job| {
                job.remove(&["params"])?;
                job.remove(&["tool", "version"])?;
                job.set_tool(&chosen)
            });
        };
        html!(<li><button type="button" class="small" title={id.clone()} {onclick}>{label}</button></li>)
    };
    let keep = wanted.setter();
    html! {
        <div class="group" aria-busy={(is_asked && !names.fresh).to_string()}>
            <label class="field">
                <span>{"Find a tool"}</span>
                <input type="search" value={(*wanted).clone()} placeholder="by its name" spellcheck="false"
                    oninput={move |event: InputEvent| keep.set(typed(&event))} />
            </label>
            if !found.is_empty() { <ul class="row wrap">{for found.iter().take(MOST_FOUND).map(choice)}</ul> }
            if found.len() > MOST_FOUND { <p class="hint">{format!("There are {} more.", found.len() - MOST_FOUND)}</p> }
            if let Some(failure) = names.failure.as_ref().filter(|_| is_asked) { <p class="banner bad">{&failure.message}</p> }
            else if is_asked && names.fresh && found.is_empty() { <p class="hint">{"No tool has that in its name."}</p> }
        </div>
    }
}

/// The form of the job's tool, and whether a newer one is on its way.
#[hook]
pub fn use_tool_form() -> (Option<Rc<Form>>, bool) {
    let store = use_store();
    let call = (!store.workspace().site.tools.is_empty()).then(|| Call::function("toolForm", (store.job(),)));
    let (is_asked, form) = (call.is_some(), use_engine::<Option<Rc<Form>>, _>(Lane::Live, call));
    (form.value.and_then(|form| (*form).clone()), is_asked && !form.fresh)
}

#[derive(PartialEq, Properties)]
pub struct ControlsProps {
    pub form: Rc<Form>,
    pub job: JobDocument,
}

#[component]
pub fn ToolControls(ControlsProps { form, job }: &ControlsProps) -> Html {
    let store = use_store();
    let draw = |control: &Control| {
        let Control { label, value, options, .. } = control;
        let path = [&["params".to_owned()], &control.path[..]].concat();
        let (store, own, closed) = (store.clone(), path.clone(), control.opens.clone());
        let choose =
            Callback::from(move |value: Data| change_job(&store, |job| job.choose(&borrowed(&own), &value, &closed)));
        let drawn = match &*control.kind {
            "group" => html!(<h3>{label}</h3>),
            "more" => html! {
                <button type="button" class="small" onclick={choose.reform(|_| Data::from_json("{}").unwrap_or_default())}>
                    {format!("Add: {label}")}
                </button>
            },
            "boolean" => checkbox(label, value == "true", choose.reform(Data::Bool)),
            "select" => {
                let onchange = choose
                    .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value().as_str().into());
                let other = options.iter().all(|(known, _)| known != value).then(|| (value.clone(), value.clone()));
                let option = |(own, title): &(String, String)| html!(<option value={own.clone()} selected={own == value}>{title}</option>);
                html! {
                    <label class="field"><span>{label}</span>
                        <select aria-label={label.clone()} {onchange}>{for other.iter().chain(options).map(option)}</select></label>
                }
            }
            _ => {
                html!(<JobField label={label.clone()} placeholder={value.clone()} part={Part::Parameter(path)} job={job.clone()} />)
            }
        };
        html!(<div key={format!("{:?} {}", control.path, control.kind)}>{drawn}</div>)
    };
    html!(<fieldset><legend>{&form.title}</legend><div class="group">{for form.controls.iter().map(draw)}</div></fieldset>)
}
