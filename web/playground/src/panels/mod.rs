//! The panels under the decision. Each is one file and one line of [`PANELS`]; only the open one asks the engine.

mod chart;
mod compare;
pub mod history;
mod nodes;
mod schedulers;
mod settings;
mod tests;
mod tools;
mod why;

use yew::prelude::*;

use crate::state::use_store;
use crate::widgets::tab;

type Panel = (&'static str, fn() -> Html);

const PANELS: &[Panel] = &[
    ("Why", || html!(<why::Why />)),
    ("Settings", || html!(<settings::Settings />)),
    ("Chart", || html!(<chart::Chart />)),
    ("Nodes", || html!(<nodes::Nodes />)),
    ("Submit", || html!(<schedulers::Schedulers />)),
    ("Tests", || html!(<tests::Tests />)),
    ("Tools", || html!(<tools::Tools />)),
    ("Compare", || html!(<compare::Compare />)),
    ("History", || html!(<history::History />)),
];

#[component]
pub fn Panels() -> Html {
    let store = use_store();
    let (open, draw) = *PANELS.iter().find(|(title, _)| *title == store.panel).unwrap_or(&PANELS[0]);
    let tabs =
        PANELS.iter().map(|&(title, _)| tab(title == open, store.on(move |state, _| state.panel = title), title));
    html! {
        <>
            <div class="tabs" role="tablist" aria-label="Panels">{for tabs}</div>
            <div key={open} class="body stack" role="tabpanel" aria-label={open} tabindex="0">{draw()}</div>
        </>
    }
}
