//! The dialogs of the rules pane: adding files, renaming one, and the variables of templates.

use std::rc::Rc;

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::page;
use crate::state::{State, Store, use_store};
use crate::widgets::{Closable, Dialog, YamlEditor, button};

pub fn choose_files(store: &Store) -> Callback<MouseEvent> {
    let store = store.clone();
    Callback::from(move |_| {
        let receiver = store.receiver(State::load_file);
        spawn_local(async move { page::pick_files(&receiver).await });
    })
}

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
    let (choose, closing) = (choose_files(&store), on_close.clone());
    let choose = choose.reform(move |event| {
        closing.emit(());
        event
    });
    let (field, loading) = (addresses.clone(), store.clone());
    let fetch = submit(on_close, move || {
        let (addresses, receiver) = (text_of(&field), loading.receiver(State::load_file));
        spawn_local(async move {
            for address in addresses.split_whitespace() {
                page::fetch_file(address, &receiver).await;
            }
        });
    });
    let fields = (name.clone(), text.clone());
    let create = submit(on_close, move || match (value_of(&fields.0), text_of(&fields.1)) {
        (name, text) if text.trim().is_empty() => store.update(move |state| drop(state.add_file(&name, "tools: {}\n"))),
        (name, text) => store.update(move |state| state.load_file(&name, &text)),
    });
    html! {
        <Dialog title="Add rule files" {on_close}>
            <p class="hint">{"Files load from left to right, and later ones override earlier ones. "}
                {"A name that ends in .j2 is a Jinja template."}</p>
            <div class="row wrap">
                {button("upload", "Choose files…", choose)}<span class="hint">{"or drop them anywhere on the page"}</span>
            </div>
            <form class="row" onsubmit={fetch}>
                <label class="field"><span>{"From URLs, one a line"}</span>
                    <textarea ref={addresses} rows="2" required=true spellcheck="false" placeholder="https://" /></label>
                <button>{"Load"}</button>
            </form>
            <form class="group" onsubmit={create}>
                <label class="field"><span>{"Paste rules, or leave this empty for a new file"}</span>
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
    let store = use_store();
    let name = use_node_ref();
    let (field, old) = (name.clone(), store.file().map(|file| file.name.clone()));
    use_effect_with(name.clone(), move |name| {
        if let Some((field, old)) = name.cast::<HtmlInputElement>().zip(old) {
            field.set_value(&old);
        }
    });
    let rename = store.on(|state, name: String| state.rename_file(&name));
    html! {
        <Dialog title="Rename" {on_close}>
            <form class="row" onsubmit={submit(on_close, move || rename.emit(value_of(&field)))}>
                <label class="field"><span>{"File name"}</span><input ref={name} required=true autofocus=true /></label>
                <button class="primary">{"Rename"}</button>
            </form>
        </Dialog>
    }
}

#[component]
pub fn Variables(Closable { on_close }: &Closable) -> Html {
    let store = use_store();
    let on_edit = store.on(|state, text: Rc<str>| state.edit().variables = text);
    html! {
        <Dialog title="Template variables" {on_close}>
            <p class="hint">{"What the .j2 files are rendered with, written as in an Ansible variables file."}</p>
            <YamlEditor label="Template variables" text={store.work.workspace.variables.clone()} {on_edit} />
        </Dialog>
    }
}
