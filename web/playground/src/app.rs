//! The page: its three panes, the answers that they share, and the ties to the browser.

use std::time::Duration;

use allot_workspace::saved::Saved;
use wasm_bindgen::closure::Closure;
use yew::platform::{spawn_local, time::sleep};
use yew::prelude::*;

use crate::decision::{Glance, Live, use_live_answers};
use crate::header::{Header, Offer};
use crate::job::JobPane;
use crate::page;
use crate::panels::{Panels, history};
use crate::rules::RulesPane;
use crate::state::{Pane, State, Store, use_store};
use crate::widgets::icon_button;

#[component]
pub fn App() -> Html {
    let store = Store(use_reducer(State::restore));
    use_browser(&store);
    html! {
        <ContextProvider<Store> context={store.clone()}>
            <Header />
            <><Panes key={store.opened} /></>
            <Offer />
            <Notices />
        </ContextProvider<Store>>
    }
}

/// Saves the work, and listens for links, dropped files and other tabs for as long as the page lives.
#[hook]
fn use_browser(store: &Store) {
    let to_save = use_mut_ref(|| store.work.clone());
    let (latest, listening) = (to_save.clone(), store.clone());
    use_effect_with(store.work.clone(), move |work| {
        if to_save.replace(work.clone()) != *work {
            page::save_soon();
        }
    });
    use_effect_with((), move |()| {
        let listener = |callback: Callback<String>| Closure::new(move |text| callback.emit(text));
        let known = latest.clone();
        let changed = listener(listening.on(move |state, text: String| {
            if let Ok(work) = Saved::decode(&text) {
                known.replace(work.clone());
                state.open_file = state.open_file.min(work.workspace.files.len().saturating_sub(1));
                state.work = work;
            }
        }));
        let unsaved = listening.on(|state, ()| {
            state.complain("This browser would not save your work (its storage is full or off). Download your files.");
        });
        let unsaved = Closure::new(move || unsaved.emit(()));
        let encode = Closure::new(move || latest.borrow().encode());
        let opened = listener(listening.on(|state, fragment: String| state.open_fragment(&fragment)));
        let receiver = listening.receiver(State::load_file);
        page::keep_work(&encode, &unsaved, &changed);
        page::watch_fragment(&opened);
        page::watch_files(&receiver);
        let histories = listener(listening.on(history::receive));
        page::watch_history(&histories);
        move || drop((encode, unsaved, changed, opened, receiver, histories))
    });
}

#[component]
fn Panes() -> Html {
    let store = use_store();
    let live = use_live_answers(&store);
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
        if let Some(notice) = notice.clone().filter(|notice| !notice.is_problem && notice.undo.is_none()) {
            spawn_local(async move {
                sleep(Duration::from_secs(6)).await;
                fading.update(move |state| drop(state.notice.take_if(|shown| *shown == notice)));
            });
        }
    });
    html! {
        <div class="notices" role="alert">
            if let Some(notice) = &store.notice {
                <div class={classes!("notice", notice.is_problem.then_some("bad"))}>
                    <p>{&notice.text}</p>
                    if notice.undo.is_some() {
                        <button onclick={store.on(|state, _| state.undo())}>{"Undo"}</button>
                    }
                    {icon_button("close", "Dismiss", store.on(|state, _| state.notice = None))}
                </div>
            }
        </div>
    }
}
