//! The list of what was removed or replaced, from which it is brought back.

use std::rc::Rc;

use allot_workspace::shelf::{Shelved, Thing};
use yew::prelude::*;

use crate::page;
use crate::state::{State, use_store};
use crate::widgets::{Closable, Dialog, count};

#[component]
pub fn EarlierWork(Closable { on_close }: &Closable) -> Html {
    let (store, is_deleting) = (use_store(), use_state(|| false));
    let row = |shelved: &Rc<Shelved>| {
        let ((title, detail), thing) = (describe(&shelved.thing), shelved.thing.clone());
        let (bring, close) = (store.on(move |state, ()| bring_back(state, &thing)), on_close.clone());
        let onclick = move |_| [&close, &bring].into_iter().for_each(|step| step.emit(()));
        html! {
            <li class="item">
                <div class="what">
                    <p><b>{&title}</b>{" "}<span class="hint">{page::written_time(shelved.time as f64)}</span></p>
                    <p class="hint clipped">{detail}</p>
                </div>
                <button class="small" aria-label={format!("Bring back {title}")} {onclick}>{"Bring back"}</button>
            </li>
        }
    };
    let rows: Vec<_> = store.session.shelf.iter().filter(|it| !it.thing.is_in(store.work())).map(row).collect();
    let ask = |is_asked: bool| {
        let setter = is_deleting.setter();
        move |_| setter.set(is_asked)
    };
    html! {
        <Dialog title="Earlier work" {on_close}>
            <p class="hint">{"This browser keeps the work, files and jobs that you replace or remove, as far as it has room."}</p>
            if rows.is_empty() { <p class="empty">{"There is nothing to bring back."}</p> } else { <ul class="listed">{for rows}</ul> }
            if !store.session.shelf.is_empty() {
                <div class="row wrap">
                    if *is_deleting {
                        <button class="small" onclick={ask(false)}>{"No, keep them"}</button>
                        <p class="hint">{"This cannot be undone."}</p>
                        <button class="small" onclick={store.on(|state, _| state.session.shelf.clear())}>{"Delete for good"}</button>
                    } else {
                        <button class="small" onclick={ask(true)}>{"Delete all…"}</button>
                    }
                </div>
            }
        </Dialog>
    }
}

fn describe(thing: &Thing) -> (String, String) {
    match thing {
        Thing::Work(work) => {
            let names: Vec<&str> = work.workspace.files.iter().map(|file| &*file.name).collect();
            let what = if work.example.is_some() { "An edited example" } else { "Work" };
            (format!("{what} of {}", count(names.len(), "file")), names.join(", "))
        }
        Thing::File(file) => (file.name.to_string(), count(file.text.lines().count(), "line")),
        Thing::Job(job) => ("A job".into(), job.chars().take(200).collect()),
    }
}

fn bring_back(state: &mut State, thing: &Thing) {
    match state.session.bring_back(thing) {
        Ok(file) => {
            file.into_iter().for_each(|id| state.open(id));
            state.tell_done("It is back. What it replaced, if anything, is under Earlier work.");
        }
        Err(cause) => state.complain(cause),
    }
}
