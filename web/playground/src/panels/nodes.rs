//! Each node type packed with copies of this job, and which cards qualify.

use allot_core::explain::{CardStep, DestinationStep, NodeStep};
use allot_core::gpu::{Holding, Limit, listed};
use allot_core::quantity::format_amount;
use allot_workspace::{Document, Kind};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::why::verdict_chip;
use crate::decision::use_live;
use crate::rules::add_nodes;
use crate::state::{Store, use_store};
use crate::widgets::{count, place_link, prose};

/// More jobs or cards than this are drawn as one block.
const MOST_BLOCKS: u64 = 32;

#[component]
pub fn Nodes() -> Html {
    let (store, live) = (use_store(), use_live());
    let drawn = live.explained(&store, |explanation| {
        let with_nodes: Vec<_> = explanation.destinations.iter().filter(|step| !step.nodes.is_empty()).collect();
        html! {
            if with_nodes.is_empty() {
                <p class="empty">{prose("No destination that this job reaches lists its `nodes`, so there is nothing to pack.")}</p>
            } else {
                {for with_nodes.into_iter().map(|step| destination(&store, step))}
            }
        }
    });
    let chosen = live.explanation.value.as_ref().and_then(|explanation| explanation.destinations.first());
    html!(<>{drawn}<Listing destination={chosen.map_or("cluster".into(), |step| step.id.to_string())} /></>)
}

fn destination(store: &Store, step: &DestinationStep) -> Html {
    html! {
        <section class="group">
            <div class="item">
                {verdict_chip(step.outcome)}<b class="what">{step.id.as_str()}</b>{place_link(store, &step.place)}
            </div>
            <ul class="nodes">{for step.nodes.iter().map(node)}</ul>
        </section>
    }
}

fn node(step: &NodeStep) -> Html {
    let verdict = match &step.holding {
        Some(Holding { jobs_per_node: Some(jobs), .. }) => format!("holds {}", count(*jobs as usize, "job")),
        Some(_) => "holds it".into(),
        None => "cannot hold it".into(),
    };
    html! {
        <li class="node" aria-label={step.name.to_string()}>
            <div class="row wrap">
                <b>{step.name.as_str()}</b>
                <span class="hint">{count(step.count as usize, "machine")}</span>
                <span class={classes!("chip", if step.holding.is_some() { "good" } else { "bad" })}>{verdict}</span>
            </div>
            {for step.cards.iter().map(card)}
            if !step.objections.is_empty() { <p class="hint">{prose(&format!("It {}.", listed(&step.objections)))}</p> }
            {step.holding.as_ref().map(|holding| packing(step, holding))}
        </li>
    }
}

fn card(card: &CardStep) -> Html {
    let verdict = match listed(&card.objections) {
        objections if !objections.is_empty() => format!(" {objections}."),
        _ if card.qualifies => " qualifies.".into(),
        _ => String::new(),
    };
    html!(<p class="hint">{format!("{} × ", card.count)}<b>{&card.name}</b>{prose(&verdict)}</p>)
}

fn packing(node: &NodeStep, holding: &Holding) -> Html {
    let Some(jobs) = holding.jobs_per_node else { return Html::default() };
    let gpus = Some(f64::from(node.gpus)).filter(|gpus| *gpus > 0.0);
    // With several kinds of card, jobs may take different shares of each.
    let taken: f64 = node.cards.iter().map(|card| card.taken).sum();
    let gpus_per_job = if node.cards.len() > 1 { taken / jobs.max(1) as f64 } else { holding.gpus_per_job };
    let meters = [
        (Limit::Cores, "Cores", "", node.cores, holding.cores_per_job),
        (Limit::Mem, "Memory", " GiB", node.mem, holding.mem_per_job),
        (Limit::Gpus, "GPUs", "", gpus, gpus_per_job),
    ];
    let meter = |(limit, title, unit, has, each): (Limit, &'static str, &str, Option<f64>, f64)| {
        let has = has.filter(|has| *has > 0.0)?;
        let used = (each * jobs as f64).min(has);
        let blocks = if jobs > MOST_BLOCKS { 1 } else { jobs };
        let block = |index: u64| {
            let style = format!("width:{:.3}%", used / has / blocks as f64 * 100.0);
            html!(<span class={format!("hue-{}", index % 3)} {style} />)
        };
        let is_stranded = limit == Limit::Gpus && holding.stranded_gpus > 0;
        Some(html! {
            <div class={classes!("meter", (holding.limited_by == Some(limit)).then_some("limit"))}>
                <dt>{title}</dt>
                <dd class={classes!("track", is_stranded.then_some("stranded"))} aria-hidden="true">
                    if used > 0.0 { {for (0..blocks).map(block)} }
                </dd>
                <dd>{format!("{} of {}{unit}", format_amount(used), format_amount(has))}</dd>
            </div>
        })
    };
    let limit = match holding.limited_by {
        Some(Limit::Exclusive) => "The job is exclusive, so it has the machine to itself.",
        Some(Limit::Gpus) => "The GPUs run out first.",
        Some(Limit::Cores) => "The cores run out first.",
        Some(Limit::Mem) => "The memory runs out first.",
        None => "",
    };
    html! {
        <>
            <dl class="meters">{for meters.into_iter().filter_map(meter)}</dl>
            if holding.stranded_gpus > 0 {
                <p class="banner warn">{format!("{limit} That leaves {} stranded.", count(holding.stranded_gpus as usize, "GPU"))}</p>
            } else {
                <p class="hint">{limit}</p>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ListingProps {
    destination: AttrValue,
}

/// Turns a scheduler's listing into a rule file that gives one destination its nodes.
#[component]
fn Listing(ListingProps { destination }: &ListingProps) -> Html {
    let (store, area, field) = (use_store(), use_node_ref(), use_node_ref());
    let (listing, named, usual) = (area.clone(), field.clone(), destination.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let text = listing.cast::<HtmlTextAreaElement>().map(|area| area.value()).unwrap_or_default();
        let named = named.cast::<HtmlInputElement>().map(|field| field.value().trim().to_owned());
        let destination = named.filter(|name| !name.is_empty()).unwrap_or_else(|| usual.to_string());
        add_nodes(&store, Document::new(Kind::Listing, Kind::Listing.usual_name(), &text), destination);
    };
    html! {
        <details>
            <summary>{"Take nodes from your scheduler"}</summary>
            <form class="group" {onsubmit}>
                <label class="field">
                    <span>{"Output of scontrol show nodes, sinfo, condor_status -json, kubectl get nodes -o json or nvidia-smi"}</span>
                    <textarea ref={area} rows="4" required=true spellcheck="false" />
                </label>
                <div class="row">
                    <label class="field"><span>{"For the destination"}</span><input ref={field} placeholder={destination} /></label>
                    <button>{"Add its nodes"}</button>
                </div>
            </form>
        </details>
    }
}
