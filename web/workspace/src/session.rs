//! One tab's work and its one history. Every change goes through [`Session::step`], so every change can be undone.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::document::{Document, Id};
use crate::names;
use crate::shelf::{Shelf, Shelved, Thing};
use crate::site::Site;
use crate::work::{HeldFile, Work};
use crate::workspace::Workspace;

/// The files of the latest request whose files may arrive apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Batch {
    pub number: Option<u32>,
    pub arrived: Vec<(u32, Id)>,
    pub is_baseline: bool,
}

/// What can be typed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    File(Id),
    Job,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// Counts the user's clicks, moves of focus and pauses. What is typed between two of them is one step.
    pub gesture: u32,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Step {
    /// As the end of "Undo ".
    label: Rc<str>,
    before: Work,
    after: Work,
    typing: Option<(Part, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub(crate) work: Work,
    /// The work as the other tabs know it.
    stored: Work,
    done: Vec<Rc<Step>>,
    undone: Vec<Rc<Step>>,
    /// How often another tab has changed each part.
    edits_elsewhere: BTreeMap<Part, u32>,
    last_id: u64,
    pub(crate) batch: Batch,
    pub shelf: Shelf,
    pub now: Moment,
}

impl Session {
    /// `seed` is random, so that no two tabs make the same ids.
    pub fn resume(work: Work, seed: u32) -> Self {
        Self { stored: work.clone(), work, last_id: (u64::from(seed) << 31) + (1 << 20), ..Self::default() }
    }

    pub fn start(workspace: &Workspace, seed: u32) -> Self {
        let mut session = Self::resume(Work::default(), seed);
        session.work = session.fresh_work(workspace, true);
        session.stored = session.work.clone();
        session
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn workspace(&self) -> &Workspace {
        &self.work.workspace
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    pub(crate) fn step<T>(&mut self, label: String, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.work.clone();
        let result = change(self);
        self.record(label, before, None);
        result
    }

    fn record(&mut self, label: String, mut before: Work, typing: Option<(Part, u32)>) {
        if self.work == before {
            return;
        }
        let goes_on = |last: &mut Rc<Step>| typing.is_some() && last.typing == typing && last.after == before;
        if let Some(last) = self.done.pop_if(goes_on) {
            before = last.before.clone();
        }
        if self.work != before {
            self.done.push(Rc::new(Step { label: label.into(), before, after: self.work.clone(), typing }));
        }
        self.undone.clear();
    }

    /// How many steps can be undone.
    pub fn steps(&self) -> usize {
        self.done.len()
    }

    pub fn to_undo(&self) -> Option<&Rc<str>> {
        self.done.last().map(|step| &step.label)
    }

    pub fn to_redo(&self) -> Option<&Rc<str>> {
        self.undone.last().map(|step| &step.label)
    }

    /// False if that would revert what another tab did. What it would have given is then put on the shelf.
    pub fn undo(&mut self) -> bool {
        let Some(step) = self.done.pop() else { return true };
        let is_done = self.go(&step.after, &step.before);
        self.undone.extend(is_done.then_some(step));
        is_done
    }

    /// As [`Session::undo`].
    pub fn redo(&mut self) -> bool {
        let Some(step) = self.undone.pop() else { return true };
        let is_done = self.go(&step.before, &step.after);
        self.done.extend(is_done.then(|| Rc::new(Step { typing: None, ..(*step).clone() })));
        is_done
    }

    fn go(&mut self, from: &Work, to: &Work) -> bool {
        let merged = from.merge(&self.work, to).map(|merged| self.work = merged);
        if merged.is_none() {
            self.shelve_work(to.clone());
        }
        merged.is_some()
    }

    /// Whether the browser's storage lacks anything.
    pub fn is_unsaved(&self) -> bool {
        Work { histories: self.work.histories.clone(), ..self.stored.clone() } != self.work
    }

    pub fn mark_saved(&mut self) {
        self.stored = self.work.clone();
    }

    /// Takes in what another tab saved. False if an unsaved change made here had to go on the shelf for that.
    pub fn receive(&mut self, mut theirs: Work) -> bool {
        let is_same_work = theirs.id == self.work.id && theirs.example == self.work.example;
        theirs.histories = if is_same_work { self.work.histories.clone() } else { self.work.real_histories() };
        if is_same_work && theirs.workspace.site == self.stored.workspace.site.kept() {
            theirs.workspace.site = self.stored.workspace.site.clone();
        }
        self.stored.histories = self.work.histories.clone();
        let merged = self.stored.merge(&self.work, &theirs);
        let is_merged = merged.is_some();
        let old = std::mem::replace(&mut self.work, merged.unwrap_or_else(|| theirs.clone()));
        self.stored = theirs;
        let new = &self.work.workspace;
        let differs = |file: &&Document| old.workspace.get(file.id).is_none_or(|old| old.text != file.text);
        let files = new.files.iter().filter(differs).map(|file| Part::File(file.id));
        for part in files.chain((old.workspace.job != new.job).then_some(Part::Job)) {
            *self.edits_elsewhere.entry(part).or_default() += 1;
        }
        if !is_merged {
            self.shelve_work(old);
        }
        is_merged
    }

    /// Grows when another tab changes the part, whose editor must then forget what it could undo.
    pub fn edits_elsewhere(&self, part: Part) -> u32 {
        self.edits_elsewhere.get(&part).copied().unwrap_or_default()
    }

    fn shelve(&mut self, thing: Thing) {
        self.shelf.retain(|shelved| shelved.thing != thing);
        self.shelf.insert(0, Rc::new(Shelved { thing, time: self.now.time }));
    }

    pub(crate) fn shelve_work(&mut self, work: Work) {
        if work.is_worth_keeping() {
            self.shelve(Thing::Work(Work { histories: Rc::default(), ..work }));
        }
    }

    pub(crate) fn shelve_file(&mut self, id: Id) {
        let is_examples = |file: &&Document| self.work.example.as_ref().is_some_and(|it| it.get(id) == Some(*file));
        if let Some(file) = self.workspace().get(id).filter(|file| !is_examples(file)) {
            self.shelve(Thing::File(file.clone()));
        }
    }

    pub(crate) fn put_job(&mut self, job: Rc<str>) {
        let old = std::mem::replace(&mut self.work.workspace.job, job);
        if old != self.work.workspace.job && old != self.work.example.clone().unwrap_or_default().job {
            self.shelve(Thing::Job(old));
        }
    }

    fn fresh_work(&mut self, given: &Workspace, is_listed: bool) -> Work {
        let mut workspace = Workspace { files: Rc::default(), ..given.clone() };
        workspace.edit(|files| {
            for file in &*given.files {
                let (id, name) = (self.new_id(), names::unused(files, &file.name, file.kind));
                files.push(Document { id, name, ..file.clone() });
            }
        });
        // An example in a link may have been edited, so none of its files is taken to be as the example has it.
        let files = if is_listed { workspace.files.clone() } else { Rc::default() };
        let example = workspace.files.iter().any(|file| file.made_up).then(|| Workspace { files, ..workspace.clone() });
        let (id, baseline, histories) = (self.new_id(), workspace.files.clone(), self.work.real_histories());
        Work { id, workspace, baseline, example, histories }
    }

    fn replace_work(&mut self, work: Work) {
        let old = std::mem::replace(&mut self.work, work);
        self.shelve_work(old);
    }

    /// Whether this is what is open.
    pub fn holds(&self, workspace: &Workspace) -> bool {
        self.workspace().without_ids() == workspace.without_ids()
    }

    /// Opens what a link holds, in place of the whole work.
    pub fn open_link(&mut self, workspace: &Workspace) {
        let work = self.fresh_work(workspace, false);
        self.step("opening a link".into(), |session| session.replace_work(work));
    }

    /// Opens a whole site in place of the whole work, with its own histories.
    pub fn open_site(&mut self, workspace: &Workspace, histories: Rc<[HeldFile]>) {
        let work = Work { histories, ..self.fresh_work(workspace, false) };
        self.step("opening a site".into(), |session| session.replace_work(work));
    }

    /// Gives the open work back what the browser's storage does not keep. It is no step of the user's.
    pub fn restore_site(&mut self, site: Site, histories: Rc<[HeldFile]>) {
        (self.stored.workspace.site, self.work.workspace.site, self.work.histories) = (site.clone(), site, histories);
    }

    /// Opens an example in place of the whole work. Its own made-up history, if it has one, is then the only one.
    pub fn open_example(&mut self, workspace: &Workspace, history: Option<HeldFile>) {
        let mut work = self.fresh_work(&workspace.made_up(), true);
        if let Some(history) = history {
            work.histories = [HeldFile { made_up: true, ..history }].into();
        }
        self.step("opening an example".into(), |session| session.replace_work(work));
    }

    /// Gives the file that came back, if it was one file.
    pub fn bring_back(&mut self, thing: &Thing) -> Result<Option<Id>, String> {
        self.step("bringing back earlier work".into(), |session| {
            match thing {
                Thing::Work(work) => {
                    let (id, histories) = (session.new_id(), session.work.real_histories());
                    session.replace_work(Work { id, histories, ..work.clone() });
                }
                Thing::Job(job) => session.put_job(job.clone()),
                Thing::File(file) if session.workspace().get(file.id).is_some() => {
                    session.overwrite(file.id, file);
                    return Ok(Some(file.id));
                }
                Thing::File(file) => {
                    let made_up = file.made_up && session.work.example.is_some();
                    return session.insert(Document { made_up, ..file.clone() }).map(Some);
                }
            }
            Ok(None)
        })
    }

    pub fn type_in(&mut self, part: Part, text: Rc<str>) {
        let before = self.work.clone();
        let name = match part {
            Part::File(id) => {
                self.work.workspace.edit_file(id, |file| file.text = text);
                self.name_of(id)
            }
            Part::Job => {
                self.work.workspace.job = text;
                "the job".into()
            }
        };
        self.record(format!("the change to {name}"), before, Some((part, self.now.gesture)));
    }

    /// Gives files new texts, in one step.
    pub fn rewrite(&mut self, label: &str, texts: Vec<(Id, Rc<str>)>) {
        self.step(label.into(), |session| {
            for (id, text) in texts {
                session.work.workspace.edit_file(id, |file| file.text = text);
            }
        });
    }

    pub fn replace_job(&mut self, job: Rc<str>) {
        self.step("replacing the job".into(), |session| session.put_job(job));
    }

    pub(crate) fn name_of(&self, id: Id) -> Rc<str> {
        self.workspace().get(id).map(|file| file.name.clone()).unwrap_or_default()
    }

    /// A made-up history leaves for them, as does one of the same name.
    pub fn add_histories(&mut self, new: &[HeldFile]) {
        self.step("adding a history".into(), |Self { work, .. }| {
            let stays = |old: &&HeldFile| !old.made_up && new.iter().all(|new| new.name != old.name);
            work.histories = work.histories.iter().filter(stays).chain(new).cloned().collect();
        });
    }

    pub fn remove_tools(&mut self) {
        self.step("removing the tools".into(), |Self { work, .. }| {
            work.workspace.site = Site { answers: work.workspace.site.answers.take(), ..Site::default() };
        });
    }

    pub fn remove_history(&mut self, number: u32) {
        self.step("removing a history".into(), |Self { work, .. }| {
            work.histories = work.histories.iter().filter(|held| held.number != number).cloned().collect();
        });
    }
}
