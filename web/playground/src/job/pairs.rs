//! Named values of the job that can be added and removed: its parameters, and the host's answers.

use allot_workspace::job::JobDocument;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::field::{JobField, Part, borrowed, first_click, present_job, refused};
use crate::state::use_store;
use crate::widgets::{icon, icon_button};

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
    let (name, value, refusal) = (use_node_ref(), use_node_ref(), use_state(|| None::<String>));
    let complain = refusal.setter();
    // Adds a value, or with none removes one, and says whether that could be done.
    let change = Callback::from(move |(path, typed): (Vec<String>, Option<String>)| {
        let outcome = present_job(&store).and_then(|mut changed| {
            match typed {
                Some(typed) => changed.add_value(&borrowed(&path), &typed),
                None => changed.remove(&borrowed(&path)),
            }?;
            store.update(move |state| state.edit_job(|job| *job = changed));
            Ok(())
        });
        complain.set(outcome.clone().err());
        outcome.is_ok()
    });
    let rows = job.leaves(under, if nested { usize::MAX } else { 1 }).into_iter().map(|(path, value)| {
        let (label, removed, change) = (path[1..].join("."), path.clone(), change.clone());
        let remove = first_click(Callback::from(move |()| _ = change.emit((removed.clone(), None))));
        html! {
            <div class="row pair" key={format!("{path:?}")}>
                <JobField label={label.clone()} part={Part::Value(path.clone(), value)} job={job.clone()} />
                {icon_button("close", format!("Remove {label}"), remove)}
            </div>
        }
    });
    let (fields, add) = ([name.clone(), value.clone()], change.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let [Some(name), Some(value)] = fields.each_ref().map(NodeRef::cast::<HtmlInputElement>) else { return };
        let written = name.value();
        let keys = written.trim().split(|mark| nested && matches!(mark, '.' | '|'));
        if add.emit(([under].into_iter().chain(keys).map(String::from).collect(), Some(value.value()))) {
            name.set_value("");
            value.set_value("");
        }
    };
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
                if let Some(reason) = &*refusal { {refused(reason)} }
            </div>
        </fieldset>
    }
}
