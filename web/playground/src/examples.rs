//! The examples, which the build takes from `examples/index.json`.

use std::rc::Rc;

use allot_workspace::version1::Parts;
use allot_workspace::{Site, Workspace};
use serde::Deserialize;
use yew::prelude::*;

use crate::page;
use crate::state::use_store;
use crate::widgets::{Closable, Dialog, prose, tab};

#[derive(Deserialize)]
struct Example {
    id: String,
    title: String,
    teaches: String,
    language: String,
    #[serde(default)]
    broken: bool,
    workspace: Parts,
    site: Site,
}

impl Example {
    fn workspace(&self) -> Workspace {
        Workspace { site: self.site.clone(), ..self.workspace.clone().into() }.made_up()
    }
}

fn all() -> Rc<[Example]> {
    thread_local!(static ALL: Rc<[Example]> = serde_json::from_str(&page::examples()).expect("the build wrote them"));
    ALL.with(Rc::clone)
}

pub fn find(id: &str) -> Option<Workspace> {
    all().iter().find(|example| example.id == id).map(Example::workspace)
}

/// What a first visit shows.
pub fn first() -> Workspace {
    all().first().map(Example::workspace).unwrap_or_default()
}

/// Whether this is one of the examples, unchanged.
pub fn has(workspace: &Workspace) -> bool {
    let workspace = workspace.made_up();
    all().iter().any(|example| example.workspace() == workspace)
}

#[component]
pub fn Gallery(Closable { on_close }: &Closable) -> Html {
    let store = use_store();
    let language = use_state(|| "Python");
    let card = |title: &str, teaches: &str, broken: bool, workspace: Workspace| {
        let name = format!("“{title}”");
        let (open, close) = (store.on(move |state, ()| state.offer_example(&name, &workspace, None)), on_close.clone());
        let onclick = move |_| [&close, &open].into_iter().for_each(|step| step.emit(()));
        html! {
            <li><button class="example" {onclick}>
                <strong>{title}</strong>
                if broken { <span class="chip warn">{"broken"}</span> }
                <span class="teaches">{prose(teaches)}</span>
            </button></li>
        }
    };
    let examples = all();
    let shown = examples.iter().filter(|example| example.language == *language);
    let cards = shown.map(|example| card(&example.title, &example.teaches, example.broken, example.workspace()));
    let tabs = ["Python", "Rhai"].map(|name| {
        let choose = language.setter();
        tab(*language == name, (move |_| choose.set(name)).into(), name)
    });
    html! {
        <Dialog title="Examples" class="wide" {on_close}>
            <div class="tabs" role="tablist" aria-label="Language">{for tabs}</div>
            <ul class="examples">
                {for cards}
                {card("Empty", "No rules yet: start here with your site's own files.", false, Workspace::default())}
            </ul>
        </Dialog>
    }
}
