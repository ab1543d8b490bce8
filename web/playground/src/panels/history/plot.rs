//! One tool's peaks, under the lines of what it gets now and what is advised.

use allot_core::quantity::{GIB, format_amount, format_bytes};
use serde::Deserialize;
use yew::prelude::*;

#[derive(Deserialize)]
pub struct Dot {
    number: f64,
    input: Option<f64>,
    peak: f64,
    killed: bool,
    now: Option<f64>,
    advised: Option<f64>,
}

/// Against input size where most jobs have one, and otherwise in the order that they ran.
pub fn plot(name: &str, dots: &[Dot], is_advised: bool) -> Html {
    if dots.is_empty() {
        return html!(<p class="empty">{"None of its jobs has a peak."}</p>);
    }
    let by_size = 2 * dots.iter().filter(|dot| dot.input.is_some()).count() > dots.len();
    let across = |dot: &Dot| if by_size { dot.input } else { Some(dot.number) };
    let mut placed: Vec<(f64, &Dot)> = dots.iter().filter_map(|dot| Some((across(dot)?, dot))).collect();
    placed.sort_by(|left, right| left.0.total_cmp(&right.0));
    let widest = placed.last().map_or(1.0, |(x, _)| *x);
    let top = round_up(
        placed.iter().flat_map(|(_, dot)| [Some(dot.peak), dot.now, dot.advised]).flatten().fold(0.0, f64::max),
    );
    let point = |x: f64, y: f64| format!("{:.2} {:.2}", 100.0 * x / widest, 100.0 - 100.0 * y / top);
    let line = |amount: fn(&Dot) -> Option<f64>| {
        let points: Vec<String> = placed.iter().filter_map(|(x, dot)| Some(point(*x, amount(dot)?))).collect();
        points.first().map(|first| format!("M{first}L{}", points.join(" ")))
    };
    // A stroke of no length keeps its round cap however the plot is stretched.
    let marks = |killed: bool| {
        let chosen = placed.iter().filter(|(_, dot)| dot.killed == killed);
        Some(chosen.map(|(x, dot)| format!("M{}h0", point(*x, dot.peak))).collect::<String>())
            .filter(|path| !path.is_empty())
    };
    let layers = [
        ("now", "now", line(|dot| dot.now)),
        ("advised", "advised", line(|dot| dot.advised).filter(|_| is_advised)),
        ("peaks", "peak", marks(false)),
        ("kills", "killed", marks(true)),
    ];
    let drawn = || layers.iter().filter_map(|(class, title, path)| Some((*class, *title, path.clone()?)));
    let ends = if by_size {
        ["0".to_owned(), "input size".to_owned(), format_bytes(widest * GIB)]
    } else {
        ["oldest".to_owned(), "jobs".to_owned(), "newest".to_owned()]
    };
    let highest = format_amount(placed.iter().map(|(_, dot)| dot.peak).fold(0.0, f64::max));
    html! {
        <figure class="scatter" role="img" aria-label={format!("The peaks of {name}, up to {highest} GiB, against {}", ends[1])}>
            <div class="key">{for drawn().map(|(class, title, _)| html!(<span {class}>{title}</span>))}</div>
            <div class="heights"><span>{format!("{} GiB", format_amount(top))}</span><span>{format_amount(top / 2.0)}</span><span>{"0"}</span></div>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
                {for drawn().map(|(class, _, d)| html!(<path {class} {d} />))}
            </svg>
            <div class="widths">{for ends.iter().map(|text| html!(<span>{text}</span>))}</div>
        </figure>
    }
}

/// The next round figure with some room above `amount`.
pub fn round_up(amount: f64) -> f64 {
    let power = 10f64.powf(amount.max(0.01).log10().floor());
    let steps = [1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
    steps.into_iter().map(|step| step * power).find(|top| *top > 1.02 * amount).unwrap_or(12.0 * power)
}
