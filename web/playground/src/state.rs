//! Everything the page remembers. The work and its history are a [`Session`]; the rest is what is on show.

use std::ops::Deref;
use std::rc::Rc;

use allot_core::render::Target;
use allot_core::source::{Fix, Place, SourceFile};
use allot_workspace::job::JobDocument;
use allot_workspace::shelf::Shelf;
use allot_workspace::{Document, File, Files, Id, Kind, Moment, Part, Session, Work, Workspace};
use serde::Serialize;
use yew::prelude::*;

use crate::page;
use crate::pending::{Intake, Offer, Origin};

/// All that a rule set is loaded from.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Rules {
    pub files: Files,
    pub variables: Rc<str>,
}

/// What a narrow screen shows; a wide one shows all three.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pane {
    #[default]
    Rules,
    Job,
    Decision,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    /// Whether it is about the latest step, and offers to undo it.
    pub offers_undo: bool,
    when: Moment,
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub session: Session,
    /// The shelf as the other tabs know it.
    pub stored_shelf: Shelf,
    open: Id,
    /// The place that the editor was last sent to, numbered so that it can be sent there again.
    pub reveal: Option<(u32, Place)>,
    /// While the search is on show: how often it has been called for.
    pub search: Option<u32>,
    pub pane: Pane,
    /// The title of the open panel.
    pub panel: &'static str,
    /// The scheduler whose output was last looked at.
    pub scheduler: Option<Target>,
    /// The rule that the user asked about.
    pub asked: Option<Rc<str>>,
    pub notice: Option<Notice>,
    /// It stays until it is dismissed, or something that the user does later succeeds.
    pub problem: Option<Notice>,
    /// What would replace the work, while the user is asked.
    pub offer: Option<Offer>,
    pub intake: Intake,
    /// Where the open site is kept.
    pub origin: Option<Origin>,
    /// How often the tools have changed, which makes every answer stale.
    pub sites: u32,
    rules: Rules,
}

impl State {
    pub fn new(session: Session) -> Self {
        let mut state = Self { session, ..Self::default() };
        state.rules.variables = state.workspace().variables();
        state.follow(&Work::default());
        state
    }

    pub fn work(&self) -> &Work {
        self.session.work()
    }

    pub fn workspace(&self) -> &Workspace {
        self.session.workspace()
    }

    /// The file in the editor.
    pub fn document(&self) -> Option<&Document> {
        self.workspace().get(self.open)
    }

    /// The rule files.
    pub fn files(&self) -> &[File] {
        &self.rules.files
    }

    /// The first rule file, without which there is nothing to decide.
    pub fn file(&self) -> Option<&File> {
        self.files().first()
    }

    pub fn rules(&self) -> Rules {
        self.rules.clone()
    }

    /// The job as YAML, which every call of the package takes in place of an object.
    pub fn job(&self) -> Rc<str> {
        self.workspace().job.clone()
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), offers_undo: false, when: self.session.now });
    }

    /// Says what the latest step did, and offers to undo it.
    pub fn tell_done(&mut self, text: impl Into<String>) {
        self.forget_earlier_problems();
        self.notice = Some(Notice { text: text.into(), offers_undo: true, when: self.session.now });
    }

    pub fn forget_earlier_problems(&mut self) {
        self.problem.take_if(|problem| problem.when.gesture != self.session.now.gesture);
    }

    /// Problems add up, so that one bad file among several does not hide another.
    pub fn complain(&mut self, text: impl Into<String>) {
        let mut text = text.into();
        if let Some(earlier) = self.problem.take() {
            text = if earlier.text.contains(&text) { earlier.text } else { format!("{}\n{text}", earlier.text) };
        }
        self.problem = Some(Notice { text, offers_undo: false, when: self.session.now });
    }

    pub fn set_job(&mut self, text: Rc<str>) {
        self.session.type_in(Part::Job, text);
    }

    pub fn edit_job(&mut self, change: impl FnOnce(&mut JobDocument)) {
        if let Ok(mut job) = JobDocument::parse(&self.job()) {
            change(&mut job);
            self.set_job(job.to_yaml().into());
        }
    }

    pub fn replace_job(&mut self, job: String) {
        if *self.job() != *job {
            self.session.replace_job(job.into());
            self.tell_done("The job was replaced.");
        }
    }

    /// Puts a file in the editor.
    pub fn open(&mut self, id: Id) {
        if std::mem::replace(&mut self.open, id) != id {
            self.reveal = None;
        }
    }

    /// Makes a file, opens it, and gives its name.
    pub fn create(&mut self, kind: Kind, name: &str, text: &str) -> Option<Rc<str>> {
        let name = if name.trim().is_empty() { kind.usual_name() } else { name };
        let id = self.session.create(Document::new(kind, name, text)).map_err(|cause| self.complain(cause)).ok()?;
        self.open(id);
        self.document().map(|file| file.name.clone())
    }

    /// Gives the files of these names these texts in one step, whose `label` ends "Undo ".
    pub fn rewrite(&mut self, label: &str, files: &[File]) {
        let with_id = |file: &File| Some((self.workspace().named(&file.name)?.id, file.text.clone()));
        let texts = files.iter().filter_map(with_id).collect();
        self.session.rewrite(label, texts);
    }

    pub fn remove_file(&mut self) {
        if let Some(Document { id, name, .. }) = self.document().cloned() {
            self.session.remove(id);
            self.tell_done(format!("Removed {name}."));
        }
    }

    pub fn undo(&mut self) {
        self.travel("Undid", self.session.to_undo().cloned(), Session::undo);
    }

    pub fn redo(&mut self) {
        self.travel("Redid", self.session.to_redo().cloned(), Session::redo);
    }

    fn travel(&mut self, verb: &str, label: Option<Rc<str>>, go: fn(&mut Session) -> bool) {
        let (Some(label), before) = (label, self.workspace().clone()) else { return };
        if !go(&mut self.session) {
            return self.complain(format!(
                "Another tab has changed the same since {label}, so your work stays as it is. \
                 How it was is under Earlier work."
            ));
        }
        let changed = self.workspace().files.iter().find(|file| before.get(file.id) != Some(file));
        if let Some(id) = changed.map(|file| file.id) {
            self.open(id);
        }
        self.tell(format!("{verb} {label}."));
    }

    pub fn apply_fix(&mut self, fix: &Fix) {
        let mut edits: Vec<_> = fix.edits.iter().collect();
        edits.sort_by(|first, second| second.place.cmp(&first.place));
        let mut files = self.files().to_vec();
        for edit in edits {
            let Place { file, line, column, end_line, end_column } = &edit.place;
            let Some(old) = files.iter_mut().find(|open| *open.name == **file) else { continue };
            let source = SourceFile::new(file.clone(), &old.text);
            let (start, end) = (source.written_offset(*line, *column), source.written_offset(*end_line, *end_column));
            old.text = [&source.written()[..start], &edit.text, &source.written()[end..]].concat().into();
        }
        self.rewrite("the fix", &files);
    }

    pub fn reveal(&mut self, place: Place) {
        if let Some(id) = self.workspace().named(&place.file).map(|file| file.id) {
            let number = self.reveal.as_ref().map_or(0, |(last, _)| last + 1);
            (self.open, self.pane, self.reveal) = (id, Pane::Rules, Some((number, place)));
        }
    }

    pub fn start_search(&mut self) {
        (self.search, self.pane) = (Some(self.search.map_or(0, |calls| calls + 1)), Pane::Rules);
    }

    pub fn ask_about(&mut self, rule: Rc<str>) {
        (self.asked, self.pane, self.panel) = (Some(rule), Pane::Decision, "Why");
    }

    /// Keeps what is on show true of the work, which was `before`.
    fn follow(&mut self, before: &Work) {
        let is_other_work = self.work().id != before.id;
        if is_other_work {
            (self.asked, self.reveal, self.search) = (None, None, None);
        }
        let workspace = self.workspace().clone();
        if self.document().is_none() {
            let was_at = before.workspace.files.iter().position(|file| file.id == self.open);
            let next = workspace.files.get(was_at.filter(|_| !is_other_work).unwrap_or(0)).or(workspace.files.last());
            self.open(next.map(|file| file.id).unwrap_or_default());
        }
        if workspace.site != before.workspace.site {
            page::set_site(&page::json(&workspace.site));
            self.sites += 1;
        }
        if !Rc::ptr_eq(&workspace.files, &before.workspace.files) {
            self.rules.files = workspace.rules();
        }
        if !workspace.all(Kind::Variables).eq(before.workspace.all(Kind::Variables)) {
            self.rules.variables = workspace.variables();
        }
    }
}

impl Reducible for State {
    type Action = Box<dyn FnOnce(&mut State)>;

    fn reduce(mut self: Rc<Self>, change: Self::Action) -> Rc<Self> {
        let state = Rc::make_mut(&mut self);
        let (before, steps, notice) = (state.work().clone(), state.session.steps(), state.notice.clone());
        state.session.now = Moment { gesture: page::gesture(), time: page::now() as u64 };
        change(state);
        state.follow(&before);
        if state.session.steps() != steps && state.notice == notice {
            state.notice.take_if(|notice| notice.offers_undo);
        }
        self
    }
}

/// The state as it is now, even if the page has yet to be drawn from it, and the means to change it.
#[derive(Clone, PartialEq)]
pub struct Store(pub UseReducerHandle<State>);

#[hook]
pub fn use_store() -> Store {
    use_context().expect("every component is inside App")
}

impl Deref for Store {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Store {
    pub fn update(&self, change: impl FnOnce(&mut State) + 'static) {
        self.0.dispatch(Box::new(change));
    }

    /// An event handler that changes the state: `onclick={store.on(|state, _| state.remove_file())}`.
    pub fn on<E: 'static>(&self, change: impl Fn(&mut State, E) + 'static) -> Callback<E> {
        let (dispatcher, change) = (self.0.dispatcher(), Rc::new(change));
        Callback::from(move |event| {
            let change = change.clone();
            dispatcher.dispatch(Box::new(move |state| change(state, event)));
        })
    }
}
