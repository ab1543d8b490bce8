//! The decision against input size, as plots over one logarithmic axis and as a table.

use allot_core::quantity::{format_amount, format_bytes};
use allot_core::sweep::{OCTAVES, Row, Sample, Sweep};
use allot_workspace::job::JobDocument;
use allot_workspace::job::size::{notch_near, size_at};
use yew::prelude::*;

use crate::decision::headline;
use crate::engine::{Call, Lane, use_engine};
use crate::job::use_typing;
use crate::state::use_store;
use crate::widgets::{answered, prose};

type Amount = fn(&Sample) -> Option<f64>;

const PLOTS: [(&str, Amount); 3] = [("Cores", |it| it.cores), ("Memory (GiB)", |it| it.mem), ("GPUs", |it| it.gpus)];
/// The power of two at the left edge, where everything smaller is drawn too.
const LEFT: f64 = OCTAVES.start as f64 - 1.0;
const WIDTH: f64 = OCTAVES.end as f64 - LEFT;
const MOST_ROWS: usize = 24;

#[component]
pub fn Chart() -> Html {
    let store = use_store();
    let sweep = use_engine::<Sweep, _>(Lane::Panel, Some(Call::method(store.rules(), "sweep", (store.job(),))));
    let job = JobDocument::parse(&store.job()).unwrap_or_default();
    let (here, typing) = (job.input_size(), use_typing(&job));
    let resize = Callback::from(move |size| drop(typing.emit(Box::new(move |job| job.set_input_size(size)))));
    answered(&store, &sweep, |sweep| {
        let bands: Vec<&[Sample]> = sweep.bands().collect();
        let rows = sweep.rows(MOST_ROWS);
        let tick =
            |power: u32| html!(<span style={format!("left:{}%", across(1 << power))}>{size_text(1 << power)}</span>);
        html! {
            <>
                <div class="chart" aria-hidden="true">
                    {for PLOTS.iter().enumerate().map(|(hue, (title, amount))| plot(&resize, &bands, &rows, here, hue, title, *amount))}
                    <figure><figcaption>{"Destination"}</figcaption>{destinations(sweep)}</figure>
                    <div class="axis">{for [22, 26, 30, 34, 38].map(tick)}</div>
                </div>
                {table(&resize, &rows, here)}
                if !sweep.exact {
                    <p class="hint">{"There are too many steps to find each one."}</p>
                }
                <p class="hint">{"The upright line is this job. Click a plot, or a size, to try another."}</p>
            </>
        }
    })
}

/// How far across the chart a size stands, from 0 to 100.
fn across(size: i64) -> f64 {
    (((size as f64).log2() - LEFT) / WIDTH * 100.0).clamp(0.0, 100.0)
}

fn size_text(size: i64) -> String {
    format_bytes(size as f64)
}

fn ends(band: &[Sample]) -> (&Sample, &Sample) {
    (&band[0], &band[band.len() - 1])
}

fn plot(
    resize: &Callback<i64>,
    bands: &[&[Sample]],
    rows: &[Row],
    here: i64,
    hue: usize,
    title: &str,
    amount: Amount,
) -> Html {
    let most = bands.iter().copied().flatten().filter_map(amount).fold(0.0, f64::max);
    let height = |sample| 100.0 - amount(sample).map_or(0.0, |amount| amount / most.max(f64::MIN_POSITIVE) * 96.0);
    let upright = |class: &'static str, size| html!(<path {class} d={format!("M{:.2} 0V100", across(size))} />);
    let shapes = bands.iter().map(|band| {
        let (first, last) = ends(band);
        let (left, right) = (across(first.size), across(last.size));
        let line: String = band.iter().map(|it| format!("{:.2} {:.1} ", across(it.size), height(it))).collect();
        html! {
            <>
                if first.destination.is_some() {
                    <path class="area" d={format!("M{left:.2} 100L{line}V100")} />
                    <path class="curve" d={format!("M{line}")} />
                } else {
                    <path class="unplaced" d={format!("M{left:.2} 0H{right:.2}V100H{left:.2}Z")} />
                }
            </>
        }
    });
    let thresholds = rows.iter().skip(1).map(|row| upright("threshold", row.ends().0.size));
    let onclick = resize.reform(|event: MouseEvent| {
        let share =
            f64::from(event.offset_x()) / f64::from(event.target_unchecked_into::<web_sys::Element>().client_width());
        size_at(notch_near((LEFT + share.clamp(0.0, 1.0) * WIDTH).exp2() as i64))
    });
    html! {
        <figure class={format!("hue-{hue}")}>
            <figcaption><span>{title}</span><span>{if most > 0.0 { format!("up to {}", format_amount(most)) } else { "none".into() }}</span></figcaption>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" {onclick}>{for shapes}{for thresholds}{upright("here", here)}</svg>
        </figure>
    }
}

fn destinations(sweep: &Sweep) -> Html {
    let mut seen = Vec::new();
    let runs = sweep.samples.chunk_by(|low, high| (&low.status, &low.destination) == (&high.status, &high.destination));
    let parts = runs.map(ends).map(|(first, last)| {
        let name = first.destination.as_deref().unwrap_or(headline(&first.status));
        let order = seen.iter().position(|other| *other == name).unwrap_or(seen.len());
        seen.extend((order == seen.len()).then_some(name));
        let class = first.destination.as_ref().map_or("hue-bad".into(), |_| format!("hue-{}", order % 4));
        let style = format!("left:{:.2}%;width:{:.2}%", across(first.size), across(last.size) - across(first.size));
        html!(<span {class} {style} title={name.to_owned()}>{name}</span>)
    });
    html!(<div class="strip">{for parts}</div>)
}

fn table(resize: &Callback<i64>, rows: &[Row], here: i64) -> Html {
    let row = |row: &Row| {
        let ((first, last), (size, _)) = (row.ends(), row.example());
        let onclick = resize.reform(move |_| size);
        let range = |(_, amount): (&str, Amount)| {
            let all = || row.samples.iter().filter_map(amount);
            let (least, most) = (all().reduce(f64::min), all().reduce(f64::max));
            let ends = if amount(first) > amount(last) { [most, least] } else { [least, most] };
            let [low, high] = ends.map(|amount| amount.map_or("–".into(), format_amount));
            let is_level = |pair: &[Sample]| amount(&pair[0]) == amount(&pair[1]) && pair[1].size > pair[0].size + 1;
            let varies = low != high && row.has_steps && row.samples.windows(2).any(is_level);
            html!(<td>{if low == high { low } else { format!("{low} to {high}") }}{varies.then(|| html!(<small class="hint">{" in steps"}</small>))}</td>)
        };
        html! {
            <tr aria-current={(first.size..=last.size).contains(&here).to_string()}>
                <th scope="row"><button class="place" {onclick}>{row.label()}</button></th>
                if let Some(destination) = &first.destination {
                    {for PLOTS.map(range)}<td>{destination.as_str()}</td>
                } else {
                    <td colspan="4">
                        <span class="chip bad">{headline(&first.status)}</span>{" "}
                        {prose(first.message.as_deref().unwrap_or_default())}
                    </td>
                }
            </tr>
        }
    };
    let headings = ["Input"].into_iter().chain(PLOTS.map(|(title, _)| title)).chain(["Destination"]);
    html! {
        <table class="bands" aria-label="The decision at each input size">
            <thead><tr>{for headings.map(|title| html!(<th scope="col">{title}</th>))}</tr></thead>
            <tbody>{for rows.iter().map(row)}</tbody>
        </table>
    }
}
