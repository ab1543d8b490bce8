//! The top bar, sharing, and the question that guards edited work.

use allot_workspace::link;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::examples::Gallery;
use crate::page;
use crate::state::{State, use_store};
use crate::widgets::{Closable, CopyButton, Dialog, button, count, icon, icon_button};

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Examples,
    Share,
}

#[component]
pub fn Header() -> Html {
    let open = use_state(|| None);
    let setter = open.setter();
    let show = Callback::from(move |dialog| setter.set(dialog));
    let on_close = show.reform(|()| None);
    html! {
        <header>
            <h1><img src="icon.svg" alt="" />{"allot"}<span>{" playground"}</span></h1>
            <p class="tagline">{concat!("Engine ", env!("CARGO_PKG_VERSION"), " · runs in your browser")}</p>
            {button("examples", "Examples", show.reform(|_| Some(Open::Examples)))}
            <button class="primary" onclick={show.reform(|_| Some(Open::Share))}>{icon("link")}{"Share"}</button>
            {icon_button("theme", "Switch between light and dark", (|_| page::toggle_theme()).into())}
            if *open == Some(Open::Examples) { <Gallery on_close={&on_close} /> }
            if *open == Some(Open::Share) { <Share {on_close} /> }
        </header>
    }
}

/// Past this many characters, some chat and mail programs cut a link.
const LONG_LINK: usize = 8_000;

#[component]
fn Share(Closable { on_close }: &Closable) -> Html {
    let store = use_store();
    let link = use_memo(store.work.workspace.clone(), |workspace| page::link_to(&link::encode(workspace)));
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <Dialog title="Share" {on_close}>
            <p>
                <strong>{"The link itself holds your rules"}</strong>
                {format!(" ({}), with the job, tests and template variables. ", count(store.files().len(), "file"))}
                {"Nothing is uploaded, and anyone who has the link can read them, so take out any secrets first."}
            </p>
            <input aria-label="Link" readonly=true value={(*link).clone()} onfocus={select} />
            <CopyButton label="Copy link" text={(*link).clone()} />
            if link.len() > LONG_LINK {
                <p class="hint">{format!("It is {} characters long, which some chat programs cut.", link.len())}</p>
            }
        </Dialog>
    }
}

#[component]
pub fn Offer() -> Html {
    let store = use_store();
    let Some((name, _)) = &store.offer else { return Html::default() };
    let keep = store.on(|state, ()| state.offer = None);
    let replace = |state: &mut State, _| {
        if let Some((_, workspace)) = state.offer.take() {
            state.replace(workspace);
        }
    };
    let mine = page::link_to(&link::encode(&store.work.workspace));
    html! {
        <Dialog title="Replace your work?" on_close={&keep}>
            <p>{format!("Opening {name} replaces the rules, job and tests that you have edited here.")}</p>
            <p class="hint">{"To come back to them later, bookmark or copy "}<a href={mine}>{"this link to your work"}</a>{"."}</p>
            <div class="row end">
                <button onclick={keep.reform(drop)}>{"Keep my work"}</button>
                <button class="primary" onclick={store.on(replace)}>{"Replace it"}</button>
            </div>
        </Dialog>
    }
}
