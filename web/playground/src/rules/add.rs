//! The dialogs that add files and rename one.

use allot_workspace::Kind;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::page;
use crate::state::use_store;
use crate::widgets::{Closable, Dialog, button};

fn value_of(field: &NodeRef) -> String {
    field.cast::<HtmlInputElement>().map(|field| field.value()).unwrap_or_default()
}

fn text_of(area: &NodeRef) -> String {
    area.cast::<HtmlTextAreaElement>().map(|area| area.value()).unwrap_or_default()
}

/// Submits a dialog's form and closes the dialog.
fn submit(on_close: &Callback<()>, act: impl Fn() + 'static) -> Callback<SubmitEvent> {
    on_close.reform(move |event: SubmitEvent| {
        event.prevent_default();
        act();
    })
}

#[component]
pub fn AddFiles(Closable { on_close }: &Closable) -> Html {
    let store = use_store();
    let (addresses, name, text) = (use_node_ref(), use_node_ref(), use_node_ref());
    use_effect_with(addresses.clone(), |area| {
        area.cast::<HtmlTextAreaElement>().inspect(|area| area.set_value(&page::unloaded_addresses()));
    });
    let field = addresses.clone();
    let fetch = submit(on_close, move || page::fetch_files(&text_of(&field)));
    let fields = (name.clone(), text.clone());
    let create = submit(on_close, move || {
        let (name, text) = (value_of(&fields.0), text_of(&fields.1));
        store.update(move |state| {
            if text.trim().is_empty() {
                let kind = allot_workspace::recognise::kind_by_name(&name);
                state.create(kind, &name, if kind == Kind::Rules { "tools: {}\n" } else { "" });
            } else {
                state.receive(&name, Ok(text.as_bytes()), None);
                state.admit(false);
            }
        });
    });
    html! {
        <Dialog title="Add files" {on_close}>
            <p class="hint">{"Rules, template variables, tests, node listings, tools' XML and jobs are told apart by what they hold. \
                Later rule files override earlier ones, and a name that ends in .j2 is a Jinja template."}</p>
            <div class="row wrap">
                {button("upload", "Choose files…", on_close.reform(|_| page::pick_files()))}
                {button("upload", "Open a site's folder…", on_close.reform(|_| page::pick_folder()))}
                <span class="hint">{"or drop them anywhere on the page"}</span>
            </div>
            <form class="row" onsubmit={fetch}>
                <label class="field"><span>{"From URLs, one a line"}</span>
                    <textarea ref={addresses} rows="2" required=true spellcheck="false" placeholder="https://" /></label>
                <button>{"Load"}</button>
            </form>
            <form class="group" onsubmit={create}>
                <label class="field"><span>{"Paste rules or another file, or leave this empty for a new one"}</span>
                    <textarea ref={text} rows="5" spellcheck="false" /></label>
                <div class="row">
                    <label class="field"><span>{"File name"}</span><input ref={name} placeholder="rules.yml" /></label>
                    <button>{"Create"}</button>
                </div>
            </form>
        </Dialog>
    }
}

#[component]
pub fn Rename(Closable { on_close }: &Closable) -> Html {
    let (store, name, holds) = (use_store(), use_node_ref(), use_node_ref());
    let refusal = use_state(|| None::<String>);
    let file = use_state(|| store.document().cloned().unwrap_or_default());
    let (id, old_name, old_kind) = (file.id, file.name.clone(), file.kind);
    use_effect_with(name.clone(), move |name| {
        name.cast::<HtmlInputElement>().inspect(|field| field.set_value(&old_name));
    });
    let (fields, refuse, close) = ((name.clone(), holds.clone()), refusal.setter(), on_close.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let chosen =
            fields.1.cast::<HtmlSelectElement>().and_then(|list| Kind::ALL.get(list.selected_index() as usize));
        let (name, kind) = (value_of(&fields.0), chosen.copied().unwrap_or(old_kind));
        if let Err(cause) = store.session.free_name(id, &name, kind) {
            return refuse.set(Some(cause));
        }
        close.emit(());
        store.update(move |state| state.session.rename(id, &name, kind).unwrap_or_else(|cause| state.complain(cause)));
    };
    let option = |kind: Kind| html!(<option selected={kind == old_kind}>{kind.noun()}</option>);
    html! {
        <Dialog title="Rename" {on_close}>
            <form class="group" {onsubmit}>
                <label class="field"><span>{"File name"}</span><input ref={name} required=true autofocus=true /></label>
                <div class="row">
                    <label class="field"><span>{"It holds"}</span><select ref={holds}>{for Kind::ALL.map(option)}</select></label>
                    <button class="primary">{"Rename"}</button>
                </div>
                if let Some(cause) = &*refusal { <p class="banner bad" role="alert">{cause}</p> }
            </form>
        </Dialog>
    }
}
