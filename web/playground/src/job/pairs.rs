//! Named values of the job that can be added and removed: its parameters, and the host's answers.

use allot_workspace::job::{JobDocument, read_value};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::use_store;
use crate::widgets::{Field, icon, icon_button};

#[derive(PartialEq, Properties)]
pub struct PairsProps {
    pub title: &'static str,
    pub noun: &'static str,
    /// The job's key.
    pub under: &'static str,
    /// Whether a dot in a name leads into a mapping.
    pub nested: bool,
    pub job: JobDocument,
}

#[component]
pub fn Pairs(&PairsProps { title, noun, under, nested, ref job }: &PairsProps) -> Html {
    let store = use_store();
    let (name, value) = (use_node_ref(), use_node_ref());
    let rows = job.leaves(under, if nested { usize::MAX } else { 1 }).into_iter().map(|(path, value)| {
        let (label, removed) = (path[1..].join("."), path.clone());
        let on_input =
            store.on(move |state, text: String| state.edit_job(|job| job.set(&path, Some(read_value(&text)))));
        let remove = store.on(move |state, _| state.edit_job(|job| job.set(&removed, None)));
        html! {
            <div class="row" key={label.clone()}>
                <Field label={label.clone()} {value} {on_input} />
                {icon_button("close", format!("Remove {label}"), remove)}
            </div>
        }
    });
    let add = store.on(move |state, [name, value]: [String; 2]| {
        let keys = name.trim().split(|mark| nested && matches!(mark, '.' | '|'));
        let path: Vec<&str> = [under].into_iter().chain(keys).collect();
        state.edit_job(|job| job.set(&path, Some(read_value(&value))));
    });
    let fields = [name.clone(), value.clone()];
    let onsubmit = add.reform(move |event: SubmitEvent| {
        event.prevent_default();
        let take = |field: HtmlInputElement| (field.value(), field.set_value("")).0;
        fields.each_ref().map(|field| field.cast().map(take).unwrap_or_default())
    });
    html! {
        <fieldset>
            <legend>{title}</legend>
            <div class="group">
                <>{for rows}</>
                <form class="row adding" {onsubmit}>
                    <input ref={name} required=true placeholder={if nested { "a.b" } else { "name" }}
                        aria-label={format!("New {noun}'s name")} autocapitalize="off" spellcheck="false" />
                    <input ref={value} placeholder="value" aria-label={format!("New {noun}'s value")}
                        autocapitalize="off" spellcheck="false" />
                    <button class="quiet" aria-label={format!("Add {noun}")} title={format!("Add {noun}")}>{icon("plus")}</button>
                </form>
            </div>
        </fieldset>
    }
}
