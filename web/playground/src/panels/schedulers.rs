//! The decision in each scheduler's own language, to copy.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::render::{Executor, Rendered, Rendering, SlurmGpus, Target};
use allot_core::value::Warning;
use yew::prelude::*;

use crate::choices::use_choice;
use crate::decision::{headline, use_live};
use crate::engine::{Call, Lane, use_engine};
use crate::state::use_store;
use crate::widgets::{CopyButton, failure, prose, tab, typed};

/// More warnings than this are folded, as they would push the text out of view.
const FEW_WARNINGS: usize = 2;

/// The one setting of a target that changes its output most: its key, its label and its choices.
fn setting_of(target: Target) -> Option<(&'static str, &'static str, Vec<&'static str>)> {
    match target {
        Target::Slurm => Some(("slurm_gpus", "Ask for GPUs with", SlurmGpus::NAMES.map(|it| it.0).into())),
        Target::Nextflow => Some(("executor", "Executor", Executor::NAMES.map(|it| it.0).into())),
        _ => None,
    }
}

/// The scheduler on show until the user picks one. A site names its runners as it likes, but mostly after these.
fn likeliest_target(runner: &str) -> Target {
    let names = [("condor", Target::Htcondor), ("k8s", Target::Kubernetes), ("kubernetes", Target::Kubernetes)];
    names.into_iter().find(|(name, _)| runner.contains(name)).map_or(Target::Slurm, |(_, target)| target)
}

#[component]
pub fn Schedulers() -> Html {
    let store = use_store();
    let explanation = use_live().explanation.value;
    let runner = explanation.as_ref().and_then(|explanation| explanation.decision.placement()?.runner.as_deref());
    let target = store.scheduler.unwrap_or_else(|| likeliest_target(runner.unwrap_or_default()));
    let (choice, lossy) = (use_choice::<String>("setting"), use_choice::<bool>("lossy"));
    let setting = setting_of(target);
    let chosen = setting.as_ref().filter(|(_, _, choices)| choices.contains(&choice.as_str()));
    let settings = chosen.map(|(key, ..)| (*key, Data::from(choice.as_str())));
    let settings = Data::map(settings.into_iter().chain(lossy.then_some(("lossy", Data::Bool(true)))));
    let call = Call::method(store.rules(), "render", (store.job(), target, settings));
    let tabs =
        Target::ALL.map(|it| tab(it == target, store.on(move |state, _| state.scheduler = Some(it)), it.title()));
    let (is_lossy, set_lossy) = (*lossy, lossy.setter());
    let select = setting.map(|(key, label, choices)| {
        let option = |name| html!(<option selected={*choice == name}>{name}</option>);
        let choose = choice.setter();
        html! {
            <label class="choice">{label}
                <select {key} onchange={move |event: Event| choose.set(typed(&event))}>
                    <option value="" selected={!choices.contains(&choice.as_str())}>{"as the rules say"}</option>
                    {for choices.iter().copied().map(option)}
                </select>
            </label>
        }
    });
    html! {
        <>
            <div class="tabs pills" role="tablist" aria-label="Schedulers">{for tabs}</div>
            <div role="tabpanel" aria-label={target.title()}><Output key={target.title()} {call} /></div>
            <div class="row wrap">
                {select}
                <label class="choice">
                    <input type="checkbox" checked={is_lossy} onchange={move |_| set_lossy.set(!is_lossy)} />
                    {"Leave out what it cannot express"}
                </label>
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct OutputProps {
    call: Call<(Rc<str>, Target, Data)>,
}

/// Only the answer to the present question can be copied or selected. While that is on its way, the last one holds its place.
#[component]
fn Output(OutputProps { call }: &OutputProps) -> Html {
    let (store, answer) = (use_store(), use_engine::<Rendering, _>(Lane::Panel, Some(call.clone())));
    html! {
        <div class="output" aria-busy={(!answer.fresh).to_string()} inert={!answer.fresh}>
            if let Some(cause) = &answer.failure {
                <p class="banner bad">{"There is nothing to submit: "}{failure(&store, cause)}</p>
            } else if let Some(rendering) = &answer.value {
                {outcome(rendering)}
            } else {
                <p class="empty">{"Working…"}</p>
            }
        </div>
    }
}

fn cautions(warnings: &[Warning]) -> Html {
    let all = warnings.iter().map(|warning| html!(<p class="banner warn">{prose(&warning.message)}</p>));
    html! {
        if warnings.len() > FEW_WARNINGS {
            <details class="cautions">
                <summary class="banner warn">{format!("{} warnings. Read them before you submit this.", warnings.len())}</summary>
                <div class="group">{for all}</div>
            </details>
        } else {
            {for all}
        }
    }
}

fn outcome(Rendering { decision, rendered, inexpressible }: &Rendering) -> Html {
    match rendered {
        Some(Rendered { text, warnings, .. }) => html! {
            <div class="group">
                {cautions(warnings)}
                if text.is_empty() {
                    <p class="empty">{"This job needs no option here."}</p>
                } else {
                    <pre>{text.trim_end()}</pre>
                    <CopyButton label="Copy" text={text.clone()} />
                }
            </div>
        },
        None if inexpressible.is_empty() => {
            html!(<p class="empty">{format!("{}: there is nothing to submit.", headline(decision.status()))}</p>)
        }
        None => html! {
            <div class="group">
                <p><b>{"This scheduler cannot be told all that the job needs."}</b></p>
                {for inexpressible.iter().map(|reason| html!(<p class="banner bad">{prose(reason)}</p>))}
            </div>
        },
    }
}
