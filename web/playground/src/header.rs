//! The top bar, and sharing.

use std::rc::Rc;

use allot_workspace::link;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::earlier::EarlierWork;
use crate::examples::Gallery;
use crate::page;
use crate::state::use_store;
use crate::widgets::{Closable, CopyButton, Dialog, button, count, icon, icon_button};

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Earlier,
    Examples,
    Share,
}

#[component]
pub fn Header() -> Html {
    let (store, open) = (use_store(), use_state(|| None));
    let setter = open.setter();
    let show = Callback::from(move |dialog| setter.set(dialog));
    let on_close = show.reform(|()| None);
    html! {
        <header>
            <h1><img src="icon.svg" alt="" />{"allot"}<span>{" playground"}</span></h1>
            <p class="tagline">{concat!("Engine ", env!("CARGO_PKG_VERSION"), " · runs in your browser")}</p>
            {travel_button("undo", "Undo", store.session.to_undo(), store.on(|state, _| state.undo()))}
            {travel_button("redo", "Redo", store.session.to_redo(), store.on(|state, _| state.redo()))}
            {icon_button("clock", "Earlier work", show.reform(|_| Some(Open::Earlier)))}
            {button("examples", "Examples", show.reform(|_| Some(Open::Examples)))}
            <button class="primary" onclick={show.reform(|_| Some(Open::Share))}>{icon("link")}<span class="label">{"Share"}</span></button>
            {icon_button("theme", "Switch between light and dark", (|_| page::toggle_theme()).into())}
            if *open == Some(Open::Earlier) { <EarlierWork on_close={&on_close} /> }
            if *open == Some(Open::Examples) { <Gallery on_close={&on_close} /> }
            if *open == Some(Open::Share) { <Share {on_close} /> }
        </header>
    }
}

/// With nothing to do it is not `disabled`, which would take the focus from whoever has just pressed it.
fn travel_button(name: &str, verb: &'static str, step: Option<&Rc<str>>, onclick: Callback<MouseEvent>) -> Html {
    let title = step.map_or_else(|| format!("Nothing to {name}"), |step| format!("{verb} {step}"));
    html!(<button class="quiet" aria-label={verb} aria-disabled={step.is_none().to_string()} {title} {onclick}>{icon(name)}</button>)
}

/// Past this many characters, some chat and mail programs cut a link.
const LONG_LINK: usize = 8_000;

#[component]
fn Share(Closable { on_close }: &Closable) -> Html {
    let store = use_store();
    let link = use_memo(store.workspace().clone(), |workspace| page::link_to(&link::encode(workspace)));
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <Dialog title="Share" {on_close}>
            <p>
                <strong>{"The link itself holds your rules"}</strong>
                {format!(", with the job and every other open file ({} in all). ", count(store.workspace().files.len(), "file"))}
                {"Nothing is uploaded, and anyone who has the link can read them, so take out any secrets first."}
            </p>
            <input aria-label="Link" readonly=true value={(*link).clone()} onfocus={select} />
            <CopyButton label="Copy link" text={(*link).clone()} />
            if store.workspace().site.kept().tools_left_out > 0 {
                <p class="hint">{"The site's tools are too large for a link, so it does not have them."}</p>
            }
            if link.len() > LONG_LINK {
                <p class="hint">{format!("It is {} characters long, which some chat programs cut.", link.len())}</p>
            }
        </Dialog>
    }
}
