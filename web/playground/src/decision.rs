//! The decision at a glance, and the engine's answers that several panes share.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::{Placement, Reason, RuleOutcome};
use allot_core::explain::{DestinationOutcome, Explanation, Section, Source};
use allot_core::outline::Outline;
use allot_core::quantity::{format_amount, format_seconds};
use allot_core::source::yaml;
use allot_workspace::{Files, lines};
use yew::prelude::*;

use crate::engine::{Answer, Call, Failure, Lane, use_engine};
use crate::page::json;
use crate::state::{Store, use_store};
use crate::widgets::{answered, failure, place_link, plain, prose};

#[derive(Clone, PartialEq)]
pub struct Live {
    pub explanation: Answer<Explanation>,
    pub outline: Answer<Outline>,
}

#[hook]
pub fn use_live() -> Live {
    use_context().expect("every pane is inside Panes")
}

#[hook]
pub fn use_live_answers(store: &Store) -> Live {
    let explain = store.file().map(|_| Call::method(store.rules(), "explain", (store.job(),)));
    let mut explanation = use_engine::<Explanation, _>(Lane::Live, explain);
    // Rules load even with a condition half typed, and only fail the job. That too keeps the last good decision.
    let last_good = use_mut_ref(|| None);
    let reason = explanation.value.as_ref().and_then(|explanation| explanation.decision.reason());
    match reason
        .filter(|reason| reason.error.as_deref().is_some_and(|it| matches!(it, "SyntaxError" | "IndentationError")))
    {
        Some(Reason { message, .. }) if last_good.borrow().is_some() => {
            let half_typed = Rc::new(Failure { message: message.clone(), diagnostics: Vec::new() });
            explanation.failure.get_or_insert(half_typed);
            explanation.value = last_good.borrow().clone();
        }
        _ => *last_good.borrow_mut() = explanation.value.clone(),
    }
    use_following(store);
    Live { explanation, outline: use_engine(Lane::Check, Some(Call::on_files(store.rules(), "outline"))) }
}

impl Live {
    /// Draws a panel from the explanation. With no rules there is none to wait for.
    pub fn explained(&self, store: &Store, draw: impl FnOnce(&Explanation) -> Html) -> Html {
        if store.files().is_empty() {
            return html!(<p class="empty">{"There are no rules yet. Add your files, or open an example."}</p>);
        }
        answered(store, &self.explanation, draw)
    }

    /// For the editor's gutter, as JSON: the lines of all the file's rules, if known yet, and how those that ran did.
    pub fn rule_marks(&self, file: &str) -> Option<String> {
        let all = self.outline.current().map(|outline| outline.rules.iter().filter(|place| place.file == file));
        let all: Option<Vec<u32>> = all.map(|places| places.map(|place| place.line).collect());
        let ran = self.explanation.current()?.rules.iter().filter(|rule| rule.place.file == file);
        Some(json(&(all, ran.map(|rule| (rule.place.line, rule_state(rule.outcome).0)).collect::<Vec<_>>())))
    }
}

/// The class of a rule's mark, and the same in words.
pub fn rule_state(outcome: RuleOutcome) -> (&'static str, &'static str) {
    match outcome {
        RuleOutcome::Fired => ("fired", "Fired"),
        RuleOutcome::NotMet => ("passed", "Did not fire"),
        RuleOutcome::Raised => ("failed", "Could not be tested"),
    }
}

/// A decision's `status` in words.
pub fn headline(status: &str) -> &'static str {
    match status {
        "ok" => "Placed",
        "refused" => "Refused",
        "no_destination" => "No destination",
        "wait" => "Must wait",
        "needs_host" => "Needs the live host",
        _ => "Error",
    }
}

#[component]
pub fn Glance() -> Html {
    let (store, Live { explanation: answer, .. }) = (use_store(), use_live());
    let shown = answer.value.as_deref().filter(|_| store.file().is_some());
    let chip = shown.map(|Explanation { decision, .. }| match decision.status() {
        _ if answer.failure.is_some() => html!(<span class="chip warn">{"Stale: the last good decision"}</span>),
        status => html!(<span class={classes!("chip", tone(status))}>{headline(status)}</span>),
    });
    html! {
        <>
            <div class="bar"><h2>{"Decision"}</h2>{chip}</div>
            <div class="body stack" tabindex="0" aria-busy={(!answer.fresh && store.file().is_some()).to_string()}>
                <p class="spoken" role="status">{shown.map(|explanation| explanation.decision.headline().replace('`', ""))}</p>
                <div class={classes!("group", answer.failure.is_some().then_some("stale"))}>
                    if let Some(explanation) = shown {
                        {tiles(&store, explanation)}
                        {notes(&store, explanation)}
                    } else if answer.failure.is_none() {
                        <p class="empty">{store.file().map_or("Add rules to see a decision.", |_| "Starting the engine…")}</p>
                    }
                </div>
                if let Some(cause) = &answer.failure { <p class="banner warn">{failure(&store, cause)}</p> }
            </div>
        </>
    }
}

/// A link that selects the value itself.
pub fn value_link(store: &Store, source: &Source) -> Option<Html> {
    source.value_place.as_ref().or(source.place.as_ref()).map(|place| place_link(store, place))
}

/// A number rounded for reading, or any other value as it is.
pub fn amount(value: &Data) -> String {
    value.as_f64().map_or_else(|| plain(value), format_amount)
}

fn tone(status: &str) -> &'static str {
    match status {
        "ok" => "good",
        "wait" | "needs_host" => "warn",
        _ => "bad",
    }
}

fn tiles(store: &Store, explanation: &Explanation) -> Html {
    let resources = || explanation.values.iter().filter(|step| step.section == Section::Resources);
    let placement = explanation.decision.placement();
    let tile = |(name, title, unit): (&'static str, &'static str, &'static str)| {
        let step = resources().find(|step| step.name == name && step.value != Data::Null);
        let source = step.map(|step| step.clamp.as_ref().map_or(&step.source, |clamp| &clamp.source));
        let source = source.map(|it| value_link(store, it).unwrap_or_else(|| prose(&it.by)));
        let shown = step.map(|step| amount(&step.value));
        html! {
            <div class={classes!("tile", name, step.is_none().then_some("unset"))}>
                <dt>{title}{placement.is_none().then_some(" asked for")}</dt>
                <dd class="amount">{shown.unwrap_or("–".into())}<small>{step.map(|_| unit)}</small></dd>
                <dd class="source">{source.unwrap_or("not set".into())}</dd>
            </div>
        }
    };
    let chosen = explanation.destinations.iter().find(|step| step.outcome == DestinationOutcome::Chosen);
    html! {
        if placement.is_some() || resources().next().is_some() {
            <dl class="tiles">
                {for [("cores", "Cores", ""), ("mem", "Memory", " GiB"), ("gpus", "GPUs", "")].map(tile)}
                if let Some(placement) = placement {
                    <div class="tile destination">
                        <dt>{"Destination"}</dt>
                        <dd class="amount">{placement.destination.as_str()}<small>{particulars(placement)}</small></dd>
                        <dd class="source">{chosen.map(|step| place_link(store, &step.place))}</dd>
                    </div>
                }
            </dl>
        }
    }
}

fn particulars(Placement { runner, allotment, .. }: &Placement) -> String {
    let names = [runner, &allotment.queue].into_iter().flatten().map(ToString::to_string);
    let parts = names.chain(allotment.walltime.map(|seconds| format_seconds(seconds as f64)));
    parts.map(|part| format!(" · {part}")).collect()
}

/// The message without the place that it starts with, since a link to that follows.
fn without_place(Reason { message, place, .. }: &Reason) -> &str {
    place.as_ref().and_then(|place| message.strip_prefix(&format!("{place}: "))).unwrap_or(message)
}

fn notes(store: &Store, Explanation { decision, .. }: &Explanation) -> Html {
    html! {
        <>
            if let Some(reason) = decision.reason() {
                <p class={classes!("banner", tone(decision.status()))}>
                    {prose(without_place(reason))}{" "}{reason.place.as_ref().map(|place| place_link(store, place))}
                </p>
                if reason.answer.is_some() { <StandIns /> }
            }
            {for decision.warnings.iter().map(|warning| html!(<p class="banner warn">{prose(&warning.message)}</p>))}
        </>
    }
}

/// Offers to answer for the live host.
#[component]
fn StandIns() -> Html {
    let store = use_store();
    let found = use_engine::<Data, _>(Lane::Live, Some(Call::method(store.rules(), "standIns", (store.job(),))));
    let answers = found.value.as_deref().cloned().unwrap_or_default();
    let shown =
        answers.as_map().unwrap_or_default().iter().map(|(name, value)| format!("`{name}: {}`", yaml::flow(value)));
    let shown = shown.collect::<Vec<_>>().join(", ");
    let onclick = store.on(move |state, _| {
        let mut outcome = Ok(());
        state.edit_job(|job| outcome = job.set_answers(&answers));
        outcome.unwrap_or_else(|reason| state.complain(format!("The answers were not added: {reason}.")));
    });
    html! {
        <div class="row wrap" aria-busy={(!found.fresh).to_string()}>
            if !shown.is_empty() {
                <button class="primary" disabled={found.current().is_none()} {onclick}>{"Answer for the host"}</button>
                <p class="hint">{"as an idle server would: "}{prose(&shown)}</p>
            }
        </div>
    }
}

/// Keeps a question about `FILE:LINE` on its rule as lines come and go above it, and closes it if the rule goes.
#[hook]
fn use_following(store: &Store) {
    let (earlier, store) = (use_mut_ref(Files::default), store.clone());
    use_effect_with(store.rules().files, move |files| {
        let earlier = earlier.replace(files.clone());
        let Some((name, line)) = store.asked.as_ref().and_then(|asked| asked.rsplit_once(':')) else { return };
        let (Some(old), Ok(line)) = (earlier.iter().find(|file| *file.name == *name), line.parse()) else { return };
        let renamed = || files.iter().find(|file| file.text == old.text);
        let new = files.iter().find(|file| file.name == old.name).or_else(renamed);
        let moved = new.and_then(|new| Some(format!("{}:{}", new.name, lines::follow(&old.text, &new.text, line)?)));
        if moved.as_deref() != store.asked.as_deref() {
            store.update(move |state| state.asked = moved.map(Rc::from));
        }
    });
}
