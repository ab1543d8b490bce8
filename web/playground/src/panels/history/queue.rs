//! The history's queue, replayed under the rules as they were loaded and as they are now.

use allot_core::quantity::{format_amount, format_seconds};
use allot_workspace::{Document, HeldFile, Kind, Workspace};
use serde::Deserialize;
use yew::prelude::*;

use super::plot::round_up;
use crate::engine::{Call, Lane, use_engine};
use crate::page;
use crate::state::{Rules, State, use_store};
use crate::widgets::{answered, count, prose};

pub const EXAMPLE_NAME: &str = "made-up-queue.psv";

pub fn open_example(state: &mut State) {
    let files = [
        Document::new(Kind::Rules, "rules.yml", include_str!("../../../../../docs/samples/simulate/rules.yml")),
        Document::new(Kind::Listing, "sinfo.txt", include_str!("../../../../../docs/samples/simulate/sinfo.txt")),
    ];
    let number = page::hold_history(EXAMPLE_NAME, include_str!("../../../../../docs/samples/simulate/sacct.psv"));
    let workspace = Workspace { files: files.into(), job: "tool: align\n".into(), ..Workspace::default() };
    state.offer_example("the example", &workspace, Some(HeldFile { number, name: EXAMPLE_NAME.into(), made_up: true }));
}

#[derive(Deserialize)]
struct Simulation {
    summary: Vec<String>,
    report: Report,
}

#[derive(Deserialize)]
struct Report {
    simulated: Outcome,
    baseline: Option<Outcome>,
    warnings: Vec<String>,
    left_out: Vec<String>,
}

#[derive(Deserialize)]
struct Outcome {
    label: String,
    mean_wait: f64,
    median_wait: f64,
    p95_wait: f64,
    never_started: Vec<NeverStarted>,
    timeline: Timeline,
}

#[derive(Deserialize)]
struct NeverStarted {
    reason: String,
    jobs: usize,
}

#[derive(Deserialize)]
struct Timeline {
    step: f64,
    waiting: Vec<f64>,
    cores: Vec<f64>,
    mem: Vec<f64>,
    gpus: Vec<f64>,
}

type Series = fn(&Timeline) -> &[f64];

/// Each with whether it is a share.
const CHARTS: [(&str, Series, bool); 4] = [
    ("Waiting jobs", |it| &it.waiting, false),
    ("Cores in use", |it| &it.cores, true),
    ("Memory in use", |it| &it.mem, true),
    ("GPUs in use", |it| &it.gpus, true),
];

#[component]
pub fn Queue() -> Html {
    let store = use_store();
    let loaded =
        use_memo(store.work().as_loaded(), |loaded| Rules { files: loaded.rules(), variables: loaded.variables() });
    let old = Some((*loaded).clone()).filter(|old| *old != store.rules() && !old.files.is_empty());
    let nodes = store.workspace().all(Kind::Listing).next().map(Document::file);
    let call = Call::function("simulateOnHeld", (store.work().histories.clone(), store.rules(), old, nodes.clone()));
    let answer = use_engine::<Simulation, _>(Lane::History, Some(call));
    html! {
        <>
            {answered(&store, &answer, draw)}
            if nodes.is_none() && answer.failure.is_some() {
                <p class="hint">{prose("To give it the nodes, add your scheduler's listing as a file, such as the output of `sinfo`.")}</p>
            }
        </>
    }
}

fn draw(Simulation { summary, report }: &Simulation) -> Html {
    let both = report.baseline.iter().map(|it| ("now", it)).chain([("advised", &report.simulated)]);
    let both: Vec<(&'static str, &Outcome)> = both.collect();
    let row = |(_, it): &(&str, &Outcome)| {
        let waits = [it.mean_wait, it.median_wait, it.p95_wait].map(|wait| html!(<td>{rounded(wait)}</td>));
        html!(<tr><th scope="row">{&it.label}</th>{for waits}</tr>)
    };
    let stuck = report
        .simulated
        .never_started
        .iter()
        .map(|it| format!("{} can never start: {}", count(it.jobs, "job"), it.reason));
    html! {
        <>
            {for summary.iter().map(|sentence| html!(<p>{prose(sentence)}</p>))}
            {for stuck.chain(report.warnings.iter().cloned()).map(|text| html!(<p class="banner warn">{prose(&text)}</p>))}
            <table aria-label="How long jobs wait">
                <thead><tr>{for ["Wait", "Mean", "Median", "95th percentile"].map(|title| html!(<th scope="col">{title}</th>))}</tr></thead>
                <tbody>{for both.iter().map(row)}</tbody>
            </table>
            {for CHARTS.map(|(title, series, is_share)| chart(title, series, is_share, &both))}
            <p class="hint">{format!("The replay leaves out {}.", report.left_out.join("; "))}</p>
        </>
    }
}

fn rounded(seconds: f64) -> String {
    let unit = if seconds < 600.0 { 1.0 } else { 60.0 };
    format_seconds((seconds / unit).round() * unit)
}

fn chart(title: &'static str, series: Series, is_share: bool, outcomes: &[(&'static str, &Outcome)]) -> Html {
    let timelines = || outcomes.iter().map(|(_, outcome)| &outcome.timeline);
    let highest = timelines().flat_map(series).copied().fold(0.0, f64::max);
    if is_share && highest == 0.0 {
        return Html::default();
    }
    let top = if is_share { 1.0 } else { round_up(highest.max(1.0)) };
    let span = timelines().map(|it| it.step * it.waiting.len() as f64).fold(1.0, f64::max);
    let line = |(class, Outcome { timeline, .. }): &(&'static str, &Outcome)| {
        let point = |(index, height): (usize, &f64)| {
            format!("{:.2} {:.2}", 100.0 * (index as f64 + 0.5) * timeline.step / span, 100.0 - 100.0 * height / top)
        };
        let points: Vec<String> = series(timeline).iter().enumerate().map(point).collect();
        html!(if !points.is_empty() { <path class={*class} d={format!("M{}", points.join(" "))} /> })
    };
    let height = |amount: f64| if is_share { format!("{:.0}%", 100.0 * amount) } else { format_amount(amount) };
    html! {
        <section class="group">
            <h3>{title}</h3>
            <figure class="scatter low" role="img" aria-label={format!("{title} over time, up to {}", height(highest))}>
                <div class="key">{for outcomes.iter().map(|(class, it)| html!(<span class={*class}>{&it.label}</span>))}</div>
                <div class="heights">{for [top, top / 2.0, 0.0].map(|amount| html!(<span>{height(amount)}</span>))}</div>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
                    {for outcomes.iter().map(line)}
                </svg>
                <div class="widths"><span>{"first job"}</span><span>{rounded(span)}</span></div>
            </figure>
        </section>
    }
}
