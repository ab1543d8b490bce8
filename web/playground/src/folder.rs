//! A whole site, from a folder or from `allot play`, and saving edits back to it.

use std::rc::Rc;

use allot_core::data::Data;
use allot_workspace::job::job_text;
use allot_workspace::{Document, File, Files, HeldFile, Kind, Site, Workspace};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::page;
use crate::pending::{Offer, Origin};
use crate::state::{State, use_store};
use crate::widgets::count;

/// What `web/page/sites.ts` hands over.
#[derive(Deserialize)]
struct Arrived {
    number: u32,
    site: Opened,
    editable: Vec<Rc<str>>,
    held: Vec<HeldFile>,
    /// Whether the page was only loaded again.
    is_return: bool,
}

#[derive(Deserialize)]
struct Opened {
    rules: Vec<File>,
    variables: Vec<File>,
    tests: Vec<File>,
    nodes: Option<File>,
    tools: Files,
    answers: Data,
    job: Option<Data>,
    notes: Vec<String>,
}

impl State {
    pub fn receive_site(&mut self, json: &str) {
        let Arrived { number, site, editable, held, is_return } = match serde_json::from_str(json) {
            Ok(Ok(arrived)) => arrived,
            Ok(Err::<_, String>(cause)) => return self.complain(format!("The site cannot be opened: {cause}")),
            Err(error) => return self.complain(format!("The site cannot be opened: {error}")),
        };
        let parts = [&site.rules[..], &site.variables, &site.tests, site.nodes.as_slice()];
        let files = Kind::ALL.into_iter().zip(parts);
        let files: Rc<[Document]> = files
            .flat_map(|(kind, files)| files.iter().map(move |it| Document::new(kind, &it.name, &it.text)))
            .collect();
        if files.len() > Workspace::MAX_FILES {
            return self
                .complain(format!("The site cannot be opened: it has more than {} files.", Workspace::MAX_FILES));
        }
        let on_disk = files.iter().filter(|file| editable.contains(&file.name)).map(Document::file).collect();
        let origin = Origin { number, work: self.work().id, files: on_disk, histories: held, notes: site.notes };
        let answers = site.answers.as_map().map(|_| site.answers.to_string().into());
        let tools = Site { tools: site.tools, answers, ..Site::default() };
        let is_known = |file: &Document| {
            self.workspace().files.iter().chain(&*self.work().baseline).any(|known| known.file() == file.file())
        };
        // Nothing has changed there, so the edits that were made here still apply.
        if is_return && files.iter().all(is_known) && self.workspace().site.kept() == tools.kept() {
            self.session.restore_site(tools, origin.histories.clone().into());
            self.origin = Some(origin);
            return;
        }
        let job = site.job.map_or_else(|| Workspace::default().job, |job| job_text(&job).into());
        let workspace = Workspace { files, job, site: tools };
        self.offer(Offer {
            name: "this site".into(),
            workspace,
            is_example: false,
            history: None,
            origin: Some(origin),
        });
    }

    fn unsaved_edits(&self) -> Vec<Rewritten> {
        let on_disk =
            self.origin.iter().filter(|origin| origin.work == self.work().id).flat_map(|origin| &origin.files);
        let edit = |File { name, text }: &File| {
            let new = self.workspace().named(name).map(|file| file.text.clone()).filter(|new| new != text)?;
            Some(Rewritten { path: name.clone(), old: text.clone(), new })
        };
        on_disk.filter_map(edit).collect()
    }

    fn mark_saved_to_site(&mut self, edits: &[Rewritten]) {
        let Some(origin) = &mut self.origin else { return };
        for file in &mut origin.files {
            file.text = edits.iter().find(|edit| edit.path == file.name).map_or(&file.text, |edit| &edit.new).clone();
        }
        let (saved, work) = (origin.files.clone(), self.work().clone());
        let is_only_here = |file: &&Document| !saved.contains(&file.file()) && !work.baseline.contains(file);
        let left: Vec<&str> = work.workspace.files.iter().filter(is_only_here).map(|file| &*file.name).collect();
        self.tell(format!("Saved {}.", Vec::from_iter(edits.iter().map(|edit| &*edit.path)).join(", ")));
        if !left.is_empty() {
            self.complain(format!(
                "Not saved, as the site has no file of its own for them: {}. Download them.",
                left.join(", ")
            ));
        }
    }
}

#[derive(Clone, Serialize)]
struct Rewritten {
    path: Rc<str>,
    old: Rc<str>,
    new: Rc<str>,
}

#[component]
pub fn SaveButton() -> Html {
    let store = use_store();
    let (edits, number) = (store.unsaved_edits(), store.origin.as_ref().map_or(0, |origin| origin.number));
    if edits.is_empty() {
        return Html::default();
    }
    let title = format!("Write {} back to the site's folder", count(edits.len(), "file"));
    let onclick = move |_| {
        let (store, edits) = (store.clone(), edits.clone());
        yew::platform::spawn_local(async move {
            let refusal = page::save_to_site(number, &page::json(&edits)).await.as_string();
            store.update(move |state| match refusal {
                Some(cause) => state.complain(format!("Your edits are still here, but were not saved: {cause}")),
                None => state.mark_saved_to_site(&edits),
            });
        });
    };
    html!(<button class="small primary" {title} {onclick}>{"Save"}</button>)
}
