//! The page: its three panes, the answers that they share, and the ties to the browser.

use std::time::Duration;

use wasm_bindgen::closure::Closure;
use yew::platform::{spawn_local, time::sleep};
use yew::prelude::*;

use crate::decision::{Glance, Live, use_live_answers};
use crate::header::Header;
use crate::intake::AddQuestion;
use crate::job::JobPane;
use crate::opening::ReplaceQuestion;
use crate::page;
use crate::panels::{Panels, history};
use crate::rules::RulesPane;
use crate::state::{Pane, State, Store, use_store};
use crate::widgets::{icon_button, prose};

#[component]
pub fn App() -> Html {
    let store = Store(use_reducer(State::restore));
    use_browser(&store);
    html! {
        <ContextProvider<Store> context={store.clone()}>
            <Header />
            <><Panes key={format!("{} {}", store.work().id, store.sites)} /></>
            <ReplaceQuestion />
            <AddQuestion />
            <Notices />
        </ContextProvider<Store>>
    }
}

/// Saves the work, and listens for links, files, keys and other tabs for as long as the page lives.
#[hook]
fn use_browser(store: &Store) {
    let unsaved = store.is_unsaved().then(|| (store.work().clone(), store.session.shelf.clone()));
    use_effect_with(unsaved, |unsaved| unsaved.iter().for_each(|_| page::save_soon()));
    let store = store.clone();
    use_effect_with((), move |()| {
        let listener = |callback: Callback<String>| Closure::new(move |text| callback.emit(text));
        let save = store.on(|state, ()| state.save());
        let save = Closure::new(move || save.emit(()));
        let changed = store.on(|state, (what, text): (String, String)| state.take_stored(&what, &text));
        let changed = Closure::new(move |what, text| changed.emit((what, text)));
        page::keep_work(&save, &changed);
        let opened = listener(store.on(|state, fragment: String| state.open_fragment(&fragment)));
        page::watch_fragment(&opened);
        let receiving = store.clone();
        let receiver =
            Closure::new(move |name: String, bytes: Vec<u8>, problem: Option<String>, request: Option<u32>, place| {
                let turn = request.map(|request| (request, place));
                receiving.update(move |state| state.receive(&name, problem.map_or(Ok(&bytes), Err), turn));
            });
        let admit = store.on(State::admit);
        let admit = Closure::new(move |is_busy| admit.emit(is_busy));
        let loading =
            store.on(|state, json: String| state.intake.loading = serde_json::from_str(&json).unwrap_or_default());
        let loading = listener(loading);
        page::watch_files(&receiver, &admit, &loading);
        let histories = listener(store.on(history::receive));
        page::watch_history(&histories);
        let keys = listener(store.on(|state, command: String| match command.as_str() {
            "undo" => state.undo(),
            "redo" => state.redo(),
            _ => state.start_search(),
        }));
        page::watch_keys(&keys);
        let sites = listener(store.on(|state, json: String| state.receive_site(&json)));
        page::watch_sites(&sites);
        let rules = Closure::new(move || page::json(&store.rules()));
        page::lend_rules(&rules);
        move || drop((sites, rules, save, changed, opened, receiver, admit, loading, histories, keys))
    });
}

#[component]
fn Panes() -> Html {
    let store = use_store();
    let live = use_live_answers(&store);
    // Other work has new panes, and what had the focus went with the old.
    use_effect_with((), |()| page::restore_focus());
    let panes = [(Pane::Rules, "Rules"), (Pane::Job, "Job"), (Pane::Decision, "Details")];
    let switch = |(pane, title): (Pane, &'static str)| {
        let onclick = store.on(move |state, _| state.pane = pane);
        html!(<button aria-pressed={(store.pane == pane).to_string()} {onclick}>{title}</button>)
    };
    let class = |pane, name| classes!("pane", name, (store.pane == pane).then_some("shown"));
    html! {
        <ContextProvider<Live> context={live}>
            <main>
                <section class={class(Pane::Rules, "rules")} aria-label="Rules"><RulesPane /></section>
                <section class={class(Pane::Job, "job")} aria-label="Job"><JobPane /></section>
                <section class="pane glance" aria-label="Decision"><Glance /></section>
                <section class={class(Pane::Decision, "panels")} aria-label="Details"><Panels /></section>
            </main>
            <nav class="switch" aria-label="Panes">{for panes.map(switch)}</nav>
        </ContextProvider<Live>>
    }
}

#[component]
fn Notices() -> Html {
    let store = use_store();
    let fading = store.clone();
    use_effect_with(store.notice.clone(), move |notice| {
        if let Some(notice) = notice.clone() {
            spawn_local(async move {
                sleep(Duration::from_secs(if notice.offers_undo { 12 } else { 6 })).await;
                fading.update(move |state| drop(state.notice.take_if(|shown| *shown == notice)));
            });
        }
    });
    html! {
        <div class="notices" role="alert">
            if let Some(problem) = &store.problem {
                <div class="notice bad">
                    <p>{prose(&problem.text)}</p>
                    {icon_button("close", "Dismiss", store.on(|state, _| state.problem = None))}
                </div>
            }
            if let Some(notice) = &store.notice {
                <div class="notice">
                    <p>{prose(&notice.text)}</p>
                    if notice.offers_undo { <button onclick={store.on(|state, _| state.undo())}>{"Undo"}</button> }
                    {icon_button("close", "Dismiss", store.on(|state, _| state.notice = None))}
                </div>
            }
        </div>
    }
}
