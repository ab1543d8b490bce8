//! The files: one row of tabs however many there are, the whole list, and downloads.

use allot_core::source::{Diagnostic, Severity};
use allot_workspace::{Document, Kind, Workspace, export, own_name};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::engine::Answer;
use crate::page;
use crate::state::use_store;
use crate::widgets::{Dialog, button, count, icon, icon_button, section, tab, typed};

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
    let (store, moved, field) = (use_store(), use_state(|| None), use_node_ref());
    // A row that moves loses the focus.
    use_effect_with((field.clone(), store.session.steps()), |(field, _)| {
        field.cast::<HtmlInputElement>().map(|field| field.focus());
    });
    let row = |(index, file): (usize, &Document)| {
        let (id, name) = (file.id, &file.name);
        let (open, close) = (store.on(move |state, ()| state.open(id)), on_close.clone());
        let onclick = move |_| [&close, &open].into_iter().for_each(|step| step.emit(()));
        let found = findings.value.iter().flat_map(|all| all.iter());
        let found = found.filter(|it| *it.place.file == **name && it.severity > Severity::Hint).count();
        let (shift, mark) = (store.on(move |state, by| state.session.move_file(id, by)), moved.setter());
        let onchange = move |event: Event| {
            mark.set(Some(id));
            shift.emit(typed(&event).parse::<isize>().map_or(0, |place| place.saturating_sub(index as isize + 1)));
        };
        html! {
            <li key={id.to_string()} aria-current={store.document().is_some_and(|open| open.id == id).to_string()}>
                if matches!(file.kind, Kind::Rules | Kind::Variables) {
                    <input type="number" min="1" value={(index + 1).to_string()} {onchange} aria-label={format!("Place of {name}")}
                        ref={if *moved == Some(id) { field.clone() } else { NodeRef::default() }} />
                }
                <button class="quiet name" {onclick}>{name.clone()}</button>
                if found > 0 { <span class="chip warn">{count(found, "problem")}</span> }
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
