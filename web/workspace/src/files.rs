//! The steps that make, remove, rename and move files.

use std::rc::Rc;

use allot_core::source::is_template;

use crate::document::{Document, Id, Kind};
use crate::names;
use crate::session::Session;
use crate::workspace::Workspace;

impl Session {
    /// Puts a file last of its kind. It keeps its id if it has one.
    pub(crate) fn insert(&mut self, file: Document) -> Result<Id, String> {
        if self.workspace().files.len() >= Workspace::MAX_FILES {
            return Err(format!(
                "{} was not added: no more than {} files can be open.",
                file.name,
                Workspace::MAX_FILES
            ));
        }
        let id = if file.id == Id::default() { self.new_id() } else { file.id };
        let name = names::unused(&self.workspace().files, &file.name, file.kind);
        self.work.workspace.edit(|files| files.push(Document { id, name, ..file }));
        Ok(id)
    }

    /// Gives an open file the content of another. It keeps its name and its place.
    pub(crate) fn overwrite(&mut self, id: Id, new: &Document) {
        if self.workspace().get(id).is_some_and(|old| old.text != new.text) {
            self.shelve_file(id);
        }
        self.work.workspace.edit_file(id, |file| (file.text, file.encoding) = (new.text.clone(), new.encoding));
    }

    /// Adds a file that is made here, and so is part of the example if one is open.
    pub fn create(&mut self, file: Document) -> Result<Id, String> {
        let made_up = self.work.has_made_up_rules() || self.work.histories.iter().any(|held| held.made_up);
        self.step(format!("adding {}", file.name), |session| session.insert(Document { made_up, ..file }))
    }

    pub fn remove(&mut self, id: Id) {
        self.step(format!("removing {}", self.name_of(id)), |session| {
            session.shelve_file(id);
            session.work.workspace.edit(|files| files.retain(|file| file.id != id));
        });
    }

    /// The name that the file would get, or why it cannot.
    pub fn free_name(&self, id: Id, wanted: &str, kind: Kind) -> Result<Rc<str>, String> {
        let name = names::tidy(wanted, kind);
        if names::is_taken(self.workspace().files.iter().filter(|file| file.id != id), &name) {
            return Err(format!("Another file is named {name}. A folder tells them apart, as in site/{name}."));
        }
        Ok(name.into())
    }

    /// Gives a file another name, or says that it holds something else.
    pub fn rename(&mut self, id: Id, wanted: &str, kind: Kind) -> Result<(), String> {
        let name = self.free_name(id, wanted, kind)?;
        self.step(format!("renaming {}", self.name_of(id)), |Self { work, .. }| {
            work.workspace.edit_file(id, |file| (file.name, file.kind) = (name.clone(), kind));
            // A name alone is no change to compare, unless it makes or unmakes a template.
            work.edit_baseline(|files| {
                let is_free = files.iter().all(|file| file.name != name);
                let same = files.iter_mut().find(|file| file.id == id && is_template(&file.name) == is_template(&name));
                same.filter(|_| is_free).into_iter().for_each(|file| file.name = name.clone());
            });
        });
        Ok(())
    }

    /// Moves a file `by` places later in the load order, as far as the files of its kind go.
    pub fn move_file(&mut self, id: Id, by: isize) {
        self.step(format!("moving {}", self.name_of(id)), |session| {
            session.work.workspace.edit(|files| {
                let Some(from) = files.iter().position(|file| file.id == id) else { return };
                let file = files.remove(from);
                files.insert(from.saturating_add_signed(by).min(files.len()), file);
            });
        });
    }

    /// Keeps a listing, and the rule file made of it, in place of those that gave the destination its nodes before.
    /// Gives the rule file.
    pub fn set_nodes(&mut self, destination: &str, listing: Document, rules: &str) -> Result<Id, String> {
        let nodes_of = Some(Rc::from(destination));
        let put = |session: &mut Self, mut file: Document| {
            let own = session.workspace().get(file.id);
            let old = own.or_else(|| session.workspace().all(file.kind).find(|old| old.nodes_of == nodes_of));
            let id = match old.map(|old| old.id) {
                Some(id) => {
                    session.overwrite(id, &file);
                    id
                }
                None => {
                    if session.workspace().named(&file.name).is_some() {
                        file.name = file.name.replacen('.', &format!("-{destination}."), 1).into();
                    }
                    session.insert(file)?
                }
            };
            session.work.workspace.edit_file(id, |file| file.nodes_of = nodes_of.clone());
            Ok(id)
        };
        let rules =
            Document { made_up: self.work.has_made_up_rules(), ..Document::new(Kind::Rules, "nodes.yml", rules) };
        self.step(format!("giving {destination} its nodes"), |session| put(session, listing).and(put(session, rules)))
    }

    /// Makes Compare start from one file as it is now, or from them all.
    pub fn count_as_loaded(&mut self, only: Option<Id>) {
        self.step("the new start for Compare".into(), |session| session.rebase(only));
    }

    pub(crate) fn rebase(&mut self, only: Option<Id>) {
        let present = self.work.workspace.clone();
        self.work.edit_baseline(|files| {
            let Some(id) = only else { return *files = present.files.to_vec() };
            let file = present.get(id);
            files.retain(|old| old.id != id && file.is_none_or(|file| file.name != old.name));
            let later = || present.files.iter().skip_while(|file| file.id != id);
            let at = files.iter().position(|old| later().any(|later| later.id == old.id)).unwrap_or(files.len());
            files.splice(at..at, file.cloned());
        });
    }
}
