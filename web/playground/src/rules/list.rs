//! The files: one row of tabs however many there are, the whole list, and downloads.

use allot_core::source::{Diagnostic, Severity};
use allot_workspace::{Document, Kind, Workspace, export, own_name};
use web_sys::Element;
use yew::prelude::*;

use crate::engine::Answer;
use crate::page;
use crate::state::use_store;
use crate::widgets::{Dialog, button, count, icon, icon_button, section, tab};

pub fn download(file: &Document) {
    page::download_bytes(own_name(&file.name), &file.bytes());
}

/// Every file and the job, as one archive in which `allot test` runs.
pub fn download_all(workspace: &Workspace) {
    let mut files = export::files(workspace);
    files.push(export::job(workspace));
    let contents: Vec<_> = files.iter().map(Document::bytes).collect();
    let listing: Vec<_> = files.iter().zip(&contents).map(|(file, bytes)| (&file.name, bytes.len())).collect();
    page::download_zip("allot.zip", &page::json(&listing), &contents.concat());
}

/// A rule file's place in the load order, or what any other file holds.
fn badge(index: usize, kind: Kind) -> Html {
    let text = match kind {
        Kind::Rules => (index + 1).to_string(),
        Kind::Variables => "vars".into(),
        Kind::Tests => "test".into(),
        Kind::Listing => "nodes".into(),
    };
    html!(<span class="order">{text}</span>)
}

#[derive(PartialEq, Properties)]
pub struct FileTabsProps {
    pub on_list: Callback<MouseEvent>,
}

#[component]
pub fn FileTabs(FileTabsProps { on_list }: &FileTabsProps) -> Html {
    let (store, row) = (use_store(), use_node_ref());
    let (files, open) = (&store.workspace().files, store.document().map(|file| file.id));
    let position = files.iter().position(|file| Some(file.id) == open);
    use_effect_with((row.clone(), open, position, store.pane), |(row, ..)| {
        row.cast::<Element>().inspect(page::scroll_to_chosen);
    });
    let tabs = files.iter().enumerate().map(|(index, Document { id, name, kind, .. })| {
        let id = *id;
        tab(Some(id) == open, store.on(move |state, _| state.open(id)), html!(<>{badge(index, *kind)}{name.clone()}</>))
    });
    let label = format!("All files: {}", files.len());
    html! {
        <div class="file-row">
            <div class="tabs files" ref={row} role="tablist" aria-label="Files, in load order">{for tabs}</div>
            <button class="quiet" aria-label={label.clone()} title={label} onclick={on_list}>{icon("list")}{files.len()}</button>
            {icon_button("search", "Search the files", store.on(|state, _| state.start_search()))}
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct AllFilesProps {
    pub on_close: Callback<()>,
    pub findings: Answer<Vec<Diagnostic>>,
}

#[component]
pub fn AllFiles(AllFilesProps { on_close, findings }: &AllFilesProps) -> Html {
    let store = use_store();
    let row = |(index, file): (usize, &Document)| {
        let (id, name) = (file.id, &file.name);
        let (open, close) = (store.on(move |state, ()| state.open(id)), on_close.clone());
        let onclick = move |_| [&close, &open].into_iter().for_each(|step| step.emit(()));
        let found = findings.value.iter().flat_map(|all| all.iter());
        let found = found.filter(|it| *it.place.file == **name && it.severity > Severity::Hint).count();
        let shift = |picture, when, by| {
            icon_button(
                picture,
                format!("Load {name} {when}"),
                store.on(move |state, _| state.session.move_file(id, by)),
            )
        };
        html! {
            <li key={id.to_string()} aria-current={store.document().is_some_and(|open| open.id == id).to_string()}>
                <button class="quiet name" {onclick}>{badge(index, file.kind)}{name.clone()}</button>
                if found > 0 { <span class="chip warn">{count(found, "problem")}</span> }
                if matches!(file.kind, Kind::Rules | Kind::Variables) { {shift("up", "earlier", -1)}{shift("down", "later", 1)} }
            </li>
        }
    };
    let titles = ["Rules, in load order", "Template variables; later ones win", "Tests", "Node listings"];
    let group = |(kind, title)| section(title, store.workspace().all(kind).enumerate().map(row));
    let workspace = store.workspace().clone();
    html! {
        <Dialog title="All files" class="all-files" {on_close}>
            <div class="stack listed">{for Kind::ALL.into_iter().zip(titles).map(group)}</div>
            <div>{button("download", "Download all files", (move |_| download_all(&workspace)).into())}</div>
        </Dialog>
    }
}
