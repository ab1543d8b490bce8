//! How the decision came about, and why any one rule did or did not fire.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::RuleOutcome;
use allot_core::explain::{self, DestinationOutcome, DestinationStep, EntryStep, Note, PoolStep, RuleStep};
use allot_core::source::Place;
use allot_workspace::job::job_text;
use yew::prelude::*;

use crate::decision::{rule_state, use_live};
use crate::engine::{Call, Lane, ask, use_engine};
use crate::job::first_click;
use crate::state::{Store, use_store};
use crate::widgets::{answered, button, drawn_once, icon_button, place_link, prose, section};

/// With more refusals than this, they are folded away while another destination takes the job.
const FEW_REFUSALS: usize = 4;

#[component]
pub fn Why() -> Html {
    let (store, live) = (use_store(), use_live());
    let trace = live.explained(&store, |_| {
        let store = store.clone();
        drawn_once(live.explanation.value.as_ref(), move |explanation| trace(&store, explanation))
    });
    html! {
        <>
            if let Some(rule) = &store.asked { <Asked rule={rule.clone()} /> }
            {trace}
            if !store.files().is_empty() { <AskAbout /> }
        </>
    }
}

fn trace(store: &Store, explanation: &explain::Explanation) -> Html {
    let all = explanation.destinations.as_slice();
    let accepting = all.iter().take_while(|step| step.outcome != DestinationOutcome::Refuses).count();
    let (shown, folded) =
        all.split_at(if accepting > 0 && all.len() > accepting + FEW_REFUSALS { accepting } else { all.len() });
    html! {
        <>
            {section("Rules tested, in order", explanation.rules.iter().map(|step| rule(store, step)))}
            {section("Destinations", shown.iter().map(|step| destination(store, step)))}
            if !folded.is_empty() {
                <details>
                    <summary>{format!("{} more refuse it", folded.len())}</summary>
                    <ul>{for folded.iter().map(|step| destination(store, step))}</ul>
                </details>
            }
            {section("Pools", explanation.pools.iter().map(|step| pool(store, step)))}
            {section("Entries merged, weakest first", explanation.entries.iter().map(|step| entry(store, step)))}
        </>
    }
}

fn rule(store: &Store, step: &RuleStep) -> Html {
    let (class, verdict) = rule_state(step.outcome);
    let name: Rc<str> = step.id.as_ref().map_or_else(|| step.place.to_string(), ToString::to_string).into();
    let question = if step.outcome == RuleOutcome::Fired { "Why?" } else { "Why not?" };
    let (first_line, more) =
        step.condition.trim().split_once('\n').map_or((step.condition.trim(), ""), |it| (it.0, " …"));
    let (label, condition) = (format!("{question} {name}"), html!(<code>{first_line}{more}</code>));
    html! {
        <li class="item">
            <span class={classes!("dot", class)} role="img" aria-label={verdict} title={verdict} />
            <div class="what">
                if let Some(id) = &step.id { <b>{id.as_str()}</b> } else { {condition.clone()} }
                <div class="hint">
                    if step.id.is_some() { {condition}{" "} }
                    {step.destination.as_ref().map(|id| format!("at {id} "))}{place_link(store, &step.place)}
                </div>
            </div>
            <button class="small" aria-label={label} onclick={store.on(move |state, _| state.ask_about(name.clone()))}>{question}</button>
        </li>
    }
}

fn note(store: &Store, note: &Note) -> Html {
    html!(<>{prose(&note.message)}{" "}{note.place.as_ref().map(|place| place_link(store, place))}</>)
}

pub fn verdict_chip(outcome: DestinationOutcome) -> Html {
    let (tone, verdict) = match outcome {
        DestinationOutcome::Chosen => ("good", "chosen"),
        DestinationOutcome::Accepts => ("", "accepts"),
        DestinationOutcome::Declined => ("warn", "declined"),
        DestinationOutcome::Refuses => ("bad", "refuses"),
    };
    html!(<span class={classes!("chip", tone)}>{verdict}</span>)
}

fn destination(store: &Store, step: &DestinationStep) -> Html {
    html! {
        <li class="item">
            {verdict_chip(step.outcome)}
            <div class="what">
                <b>{step.id.as_str()}</b>
                <span class="hint">{step.rank.zip(step.score).map(|(rank, score)| format!(" rank {rank}, tag score {score}"))}</span>
                {for step.reasons.iter().map(|reason| html!(<p class="hint">{note(store, reason)}</p>))}
            </div>
            {place_link(store, &step.place)}
        </li>
    }
}

fn pool(store: &Store, step: &PoolStep) -> Html {
    html! {
        <li class="item">
            <div class="what"><b>{step.pool.as_str()}</b>{" "}{prose(&step.message)}{step.oversize.then_some(" (oversize)")}</div>
            {place_link(store, &step.place)}
        </li>
    }
}

fn entry(store: &Store, step: &EntryStep) -> Html {
    html! {
        <li class="item">
            <span class="chip">{step.kind.noun()}</span>
            <div class="what"><code>{step.key.as_str()}</code></div>
            <div class="places">{for step.places.iter().map(|place| place_link(store, place))}</div>
        </li>
    }
}

/// Any rule can be asked about without a mouse, even one that this job never reaches.
#[component]
fn AskAbout() -> Html {
    let (store, field) = (use_store(), use_node_ref());
    let name = field.clone();
    let onsubmit =
        store.on(|state, rule: String| state.ask_about(rule.trim().into())).reform(move |event: SubmitEvent| {
            event.prevent_default();
            name.cast::<web_sys::HtmlInputElement>().map(|field| field.value()).unwrap_or_default()
        });
    html! {
        <form class="row" {onsubmit}>
            <label class="field">
                <span>{"Ask about any rule, or click its mark in the gutter"}</span>
                <input ref={field} required=true placeholder="its id, or FILE:LINE" spellcheck="false" autocapitalize="off" />
            </label>
            <button>{"Ask"}</button>
        </form>
    }
}

#[derive(PartialEq, Properties)]
struct AskedProps {
    rule: Rc<str>,
}

#[component]
fn Asked(AskedProps { rule }: &AskedProps) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let call = Call::method(store.rules(), "whyRule", (store.job(), rule.clone()));
    let answers = use_engine::<Vec<explain::Why>, _>(Lane::Panel, Some(call));
    use_effect_with((node.clone(), rule.clone()), |(node, _)| show(node));
    let answer = |why: &explain::Why| {
        html! {
            <div class="group">
                <p><b>{prose(&why.summary)}</b>{" "}{place_link(&store, &why.place)}</p>
                {for why.reasons.iter().map(|reason| html!(<p>{note(&store, reason)}</p>))}
                if !why.applied { <div>{button("play", "Make a job that fires this rule", make_job(&store, &why.place))}</div> }
            </div>
        }
    };
    html! {
        <section class="asked" ref={node} tabindex="-1" aria-label="Answer" aria-live="polite">
            {answered(&store, &answers, |answers| answers.iter().map(answer).collect())}
            {icon_button("close", "Close the answer", store.on(|state, _| state.asked = None))}
        </section>
    }
}

/// Brings the answer into view, and gives it the focus unless someone is typing in the editor.
fn show(answer: &NodeRef) {
    let Some(card) = answer.cast::<web_sys::HtmlElement>() else { return };
    let focused = card.owner_document().and_then(|document| document.active_element());
    if focused.is_some_and(|focused| focused.class_name().contains("cm-content")) {
        card.parent_element().inspect(|panel| panel.set_scroll_top(0));
    } else {
        _ = card.focus();
    }
}

fn make_job(store: &Store, rule: &Place) -> Callback<MouseEvent> {
    let (store, rule) = (store.clone(), rule.clone());
    first_click(Callback::from(move |()| {
        ask(&store, Call::method(store.rules(), "jobFiring", (rule.clone(),)), |state, job: Option<Data>| match job {
            Some(job) => state.replace_job(job_text(&job)),
            None => state.tell("No job was found that fires this rule. The search is limited, so one may still exist."),
        });
    }))
}
