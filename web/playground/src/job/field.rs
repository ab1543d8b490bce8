//! One field of the job form, which changes the job at each key.

use allot_core::quantity::format_bytes;
use allot_workspace::job::{JobDocument, Outcome, Typing};
use yew::prelude::*;

use crate::state::{Store, use_store};
use crate::widgets::{prose, typed};

/// The part of the job that a field stands for.
#[derive(Clone, PartialEq)]
pub enum Part {
    Tool,
    User,
    InputSize,
    Text(&'static [&'static str]),
    Request(&'static str),
    Names(&'static [&'static str]),
    /// One that the tool's form has. Left empty, it has its default.
    Parameter(Vec<String>),
    /// A parameter or an answer, with its path and how it is shown.
    Value(Vec<String>, String),
}

pub fn borrowed(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

impl Part {
    fn show(&self, job: &JobDocument) -> String {
        match self {
            Self::Tool => job.text(&["tool", "id"]),
            Self::User => job.text(&["user", "email"]),
            Self::InputSize if job.input_sizes().is_empty() => String::new(),
            Self::InputSize => format_bytes(job.input_size() as f64),
            Self::Text(path) => job.text(path),
            Self::Request(key) => job.text(&["request", key]),
            Self::Names(path) => job.names(path),
            Self::Parameter(path) => job.text(&borrowed(path)),
            Self::Value(_, shown) => shown.clone(),
        }
    }

    fn write(&self, job: &mut JobDocument, typed: &str) -> Outcome {
        match self {
            Self::Tool => job.set_tool(typed),
            Self::User => job.set_user(typed),
            Self::InputSize => job.type_input_size(typed),
            Self::Text(path) => job.set_text(path, typed),
            Self::Request(key) => job.set_request(key, typed),
            Self::Names(path) => job.set_names(path, typed),
            Self::Parameter(path) if typed.trim().is_empty() => job.remove(&borrowed(path)),
            Self::Parameter(path) | Self::Value(path, _) => job.set_value(&borrowed(path), typed),
        }
    }
}

/// What a change starts from. On a busy machine several keys come between two drawings, so the job as drawn may be old.
pub fn present_job(store: &Store) -> Result<JobDocument, String> {
    JobDocument::parse(&store.job())
}

type Change = Box<dyn Fn(&mut JobDocument) -> Outcome>;

/// For a control that changes one part of the job many times over: each change takes the place of the one before.
/// It gives the job as it then is.
#[hook]
pub fn use_typing(drawn: &JobDocument) -> Callback<Change, (JobDocument, Outcome)> {
    let (store, drawn, typing) = (use_store(), drawn.clone(), use_mut_ref(Typing::default));
    Callback::from(move |change: Change| {
        let job = match present_job(&store) {
            Ok(job) => job,
            Err(reason) => return (drawn.clone(), Err(reason)),
        };
        let (changed, outcome) = typing.borrow_mut().apply(&job, &change);
        if changed != job {
            let changed = changed.clone();
            store.update(move |state| state.edit_job(|job| *job = changed));
        }
        (changed, outcome)
    })
}

#[derive(PartialEq, Properties)]
pub struct JobFieldProps {
    pub label: AttrValue,
    pub part: Part,
    pub job: JobDocument,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    /// The id of a `<datalist>`.
    #[prop_or_default]
    pub list: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
}

/// What was typed, the job that it left, and whether it could be used.
struct Draft {
    text: String,
    job: JobDocument,
    outcome: Outcome,
}

/// It shows what was typed until it is left. Text that cannot be used stays, with the reason, and the job is as it was.
#[component]
pub fn JobField(JobFieldProps { label, part, job, placeholder, list, disabled }: &JobFieldProps) -> Html {
    let (draft, typing) = (use_state(|| None::<Draft>), use_typing(job));
    let is_live =
        |draft: &&Draft| draft.job == *job || (draft.outcome.is_err() && part.show(&draft.job) == part.show(job));
    let live = draft.as_ref().filter(is_live);
    let value = live.map_or_else(|| part.show(job), |draft| draft.text.clone());
    let refusal = live.and_then(|draft| draft.outcome.clone().err());
    let (keep, own) = (draft.setter(), part.clone());
    let oninput = move |event: InputEvent| {
        let (part, text) = (own.clone(), typed(&event));
        let (job, outcome) = typing.emit(Box::new(move |job| part.write(job, &text)));
        keep.set(Some(Draft { text: typed(&event), job, outcome }));
    };
    let forget = draft.setter();
    let onblur = refusal.is_none().then(|| Callback::from(move |_| forget.set(None)));
    html! {
        <div class="job-field">
            <label class="field">
                <span>{label}</span>
                <input {value} {oninput} {onblur} {placeholder} {list} disabled={*disabled}
                    aria-invalid={refusal.is_some().to_string()} spellcheck="false" autocomplete="off" autocapitalize="off" />
            </label>
            if let Some(reason) = refusal { {refused(&reason)} }
        </div>
    }
}

pub fn refused(reason: &str) -> Html {
    html!(<p class="refusal" role="alert">{prose(&format!("Not used: {reason}."))}</p>)
}

/// The second click of a double click lands on whatever the first has moved under the pointer.
pub fn first_click(action: Callback<()>) -> Callback<MouseEvent> {
    Callback::from(move |event: MouseEvent| {
        if event.detail() < 2 {
            action.emit(());
        }
    })
}
