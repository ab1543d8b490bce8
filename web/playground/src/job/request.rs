//! What the submitter asked for: field by field, as they asked `sbatch` for it, or as a record of the job has it.

use std::rc::Rc;

use allot_core::data::Data;
use allot_workspace::job::{JobDocument, job_text};
use serde::Deserialize;
use yew::prelude::*;

use super::field::{JobField, Part};
use crate::engine::{Call, Lane, use_engine};
use crate::state::use_store;
use crate::widgets::{Dialog, prose, typed};

/// Each field's label, key and example.
const FIELDS: [(&str, &str, &str); 8] = [
    ("Cores a task", "cores", ""),
    ("Tasks", "tasks", ""),
    ("GiB a node", "mem", ""),
    ("Nodes", "nodes", ""),
    ("GPUs a node", "gpus", ""),
    ("Time", "walltime", "such as 4h"),
    ("Account", "account", ""),
    ("Partition", "partition", ""),
];

#[derive(PartialEq, Properties)]
pub struct RequestProps {
    pub job: JobDocument,
}

#[component]
pub fn Request(RequestProps { job }: &RequestProps) -> Html {
    // It opens for a job that has a request, and does not shut when the last field is emptied.
    let had_one = use_mut_ref(|| false);
    *had_one.borrow_mut() |= job.get(&["request"]).is_some();
    let field = |(label, key, placeholder): (&'static str, &'static str, &'static str)| html!(<JobField {label} {placeholder} part={Part::Request(key)} job={job.clone()} />);
    let others = job.leaves("request", 1).into_iter().filter(|(path, _)| FIELDS.iter().all(|it| it.1 != path[1]));
    let others: Vec<String> = others.map(|(path, value)| format!("`{}: {value}`", path[1])).collect();
    html! {
        <details class="request" open={*had_one.borrow()}>
            <summary>{"Request"}</summary>
            <div class="fields">{for FIELDS.map(field)}</div>
            if job.text(&["request", "walltime"]).parse::<f64>().is_ok() {
                <p class="hint">{"A bare time is seconds."}</p>
            }
            if !others.is_empty() { <p class="hint">{prose(&format!("Also, in the YAML: {}", others.join(", ")))}</p> }
        </details>
    }
}

/// What `jobFromSbatch` and `readJob` give.
#[derive(Deserialize)]
struct Pasted {
    job: Data,
    #[serde(alias = "gaps")]
    warnings: Vec<Remark>,
    /// What it was given when it ran.
    #[serde(default)]
    ran: Data,
}

#[derive(Deserialize)]
struct Remark {
    message: String,
}

#[derive(PartialEq, Properties)]
pub struct PasteProps {
    /// What the box starts with.
    pub text: Rc<str>,
    pub is_real: bool,
    pub on_close: Callback<()>,
}

/// Shows the job that pasted text stands for, and what of the text is left out, before it replaces anything.
#[component]
pub fn Paste(PasteProps { text, is_real, on_close }: &PasteProps) -> Html {
    let (store, text, area) = (use_store(), use_state(|| text.clone()), use_node_ref());
    use_effect_with(area.clone(), |area| drop(area.cast::<web_sys::HtmlElement>().map(|area| area.focus())));
    let is_empty = text.trim().is_empty();
    let (reader, title, label) = match is_real {
        true => ("readJob", "A job that has run", "Its record from Galaxy's API, gxadmin or scontrol show job"),
        false => ("jobFromSbatch", "A job from sbatch", "An sbatch command line, or a script with #SBATCH lines"),
    };
    let read = use_engine::<Pasted, _>(Lane::Live, (!is_empty).then(|| Call::function(reader, ((*text).clone(),))));
    let shown = read.value.as_ref().filter(|_| !is_empty && read.failure.is_none());
    let (job, keep) = (shown.map(|pasted| job_text(&pasted.job)).unwrap_or_default(), text.setter());
    let (replace, close, new) = (store.on(|state, job| state.replace_job(job)), on_close.clone(), job.clone());
    let onclick = move |_| {
        close.emit(());
        replace.emit(new.clone());
    };
    html! {
        <Dialog {title} {on_close}>
            <label class="field">
                <span>{label}</span>
                <textarea ref={area} rows="6" value={text.to_string()} spellcheck="false" autocapitalize="off"
                    oninput={move |event: InputEvent| keep.set(typed(&event).into())} />
            </label>
            <div class="group" aria-busy={(!is_empty && !read.fresh).to_string()}>
                if let Some(pasted) = shown {
                    <pre>{job.trim_end()}</pre>
                    if pasted.ran.as_map().is_some_and(|ran| !ran.is_empty()) {
                        <p class="hint">{"When it ran, it got "}<code>{allot_core::source::yaml::flow(&pasted.ran)}</code></p>
                    }
                    {for pasted.warnings.iter().map(|it| html!(<p class="banner warn">{prose(&it.message)}</p>))}
                } else if let Some(cause) = read.failure.as_ref().filter(|_| !is_empty) {
                    <p class="banner bad">{prose(&cause.message)}</p>
                }
            </div>
            <div class="row end"><button class="primary" disabled={read.current().is_none()} {onclick}>{"Use this job"}</button></div>
        </Dialog>
    }
}
