//! The playground. It holds the work and draws the page; the engine runs in workers (see [`engine`]), and the editor
//! and the browser's own facilities are in `web/page` (see [`page`]).

#![cfg(target_family = "wasm")]

mod app;
mod choices;
mod decision;
mod earlier;
mod engine;
mod examples;
mod folder;
mod header;
mod intake;
mod job;
mod opening;
mod page;
mod panels;
mod pending;
mod rules;
mod saving;
mod state;
mod widgets;

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn start(root: web_sys::Element) {
    yew::Renderer::<app::App>::with_root(root).render();
}
