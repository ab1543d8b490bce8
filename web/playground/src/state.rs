//! Everything the page remembers, and each way that it can change.

use std::ops::Deref;
use std::rc::Rc;

use allot_core::render::Target;
use allot_core::source::{Fix, Place, SourceFile, decode};
use allot_workspace::job::JobDocument;
use allot_workspace::saved::Saved;
use allot_workspace::{File, Workspace, link, unused_name};
use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use crate::engine::Rules;
use crate::panels::history::HeldFile;
use crate::{examples, page};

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
    /// A problem stays until it is dismissed.
    pub is_problem: bool,
    pub undo: Option<Undo>,
}

/// What an action has just taken away.
#[derive(Clone, PartialEq)]
pub enum Undo {
    /// With its place in the load order.
    File(usize, File),
    Job(Rc<str>),
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub work: Saved,
    /// Counts the workspaces opened, so that nothing shown for one outlives it.
    pub opened: u32,
    pub open_file: usize,
    /// The place that the editor was last sent to, numbered so that it can be sent there again.
    pub reveal: Option<(u32, Place)>,
    pub pane: Pane,
    /// The title of the open panel.
    pub panel: &'static str,
    /// The scheduler whose output was last looked at.
    pub scheduler: Option<Target>,
    /// The rule that the user asked about.
    pub asked: Option<Rc<str>>,
    /// Job histories, which are neither saved nor shared.
    pub history: Vec<HeldFile>,
    pub notice: Option<Notice>,
    /// What would replace edited work, and its name, while the user is asked.
    pub offer: Option<(Rc<str>, Workspace)>,
}

impl State {
    pub fn restore() -> Self {
        let mut state = Self::default();
        match page::saved_work().map(|text| Saved::decode(&text)) {
            Some(Ok(work)) => return Self { work, ..state },
            Some(Err(cause)) => {
                page::set_saved_work_aside();
                state.complain(format!("Your saved work cannot be opened: {cause}. The browser keeps a copy of it."));
            }
            None => {}
        }
        state.replace(examples::all().first().map(|example| example.workspace.clone()).unwrap_or_default());
        state
    }

    pub fn files(&self) -> &[File] {
        &self.work.workspace.files
    }

    pub fn file(&self) -> Option<&File> {
        self.files().get(self.open_file)
    }

    pub fn rules(&self) -> Rules {
        Rules { files: self.work.workspace.files.clone(), variables: self.work.workspace.variables.clone() }
    }

    /// The job as YAML, which every call of the package takes in place of an object.
    pub fn job(&self) -> Rc<str> {
        self.work.workspace.job.clone()
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_problem: false, undo: None });
    }

    /// Problems add up, so that one bad file among several does not hide another.
    pub fn complain(&mut self, text: impl Into<String>) {
        let mut text = text.into();
        if let Some(earlier) = self.notice.take().filter(|notice| notice.is_problem) {
            text = if earlier.text.contains(&text) { earlier.text } else { format!("{}\n{text}", earlier.text) };
        }
        self.notice = Some(Notice { text, is_problem: true, undo: None });
    }

    /// Opens a workspace, after asking if that would lose anything.
    pub fn offer(&mut self, name: &str, workspace: Workspace) {
        if self.work.edited && self.work.workspace != workspace {
            self.offer = Some((name.into(), workspace));
        } else {
            self.replace(workspace);
        }
    }

    pub fn replace(&mut self, workspace: Workspace) {
        let notice = self.notice.take().filter(|notice| notice.is_problem);
        let work = Saved { baseline: workspace.files.clone(), workspace, edited: false };
        let history = std::mem::take(&mut self.history);
        let (opened, panel, scheduler) = (self.opened + 1, self.panel, self.scheduler);
        *self = Self { work, opened, panel, scheduler, history, notice, ..Self::default() };
    }

    pub fn open_fragment(&mut self, fragment: &str) {
        let opened = match fragment.strip_prefix("example=") {
            Some(id) => examples::find(id).ok_or_else(|| "there is no example of that name".to_owned()),
            None => link::decode(fragment),
        };
        match opened {
            Ok(workspace) => self.offer("this link", workspace),
            Err(cause) => self.complain(format!("This link cannot be opened: {cause}. Your own work is untouched.")),
        }
    }

    /// The workspace, to be changed.
    pub fn edit(&mut self) -> &mut Workspace {
        self.work.edited = true;
        &mut self.work.workspace
    }

    pub fn edit_job(&mut self, change: impl FnOnce(&mut JobDocument)) {
        if let Ok(mut job) = JobDocument::parse(&self.job()) {
            change(&mut job);
            self.edit().job = job.to_yaml().into();
        }
    }

    fn edit_files(&mut self, change: impl FnOnce(&mut Vec<File>)) {
        let mut files = self.files().to_vec();
        change(&mut files);
        self.open_file = self.open_file.min(files.len().saturating_sub(1));
        self.edit().files = files.into();
    }

    pub fn set_text(&mut self, name: &str, text: Rc<str>) {
        self.edit_files(|files| {
            if let Some(file) = files.iter_mut().find(|file| *file.name == *name) {
                file.text = text;
            }
        });
    }

    /// Adds a file at the end of the load order, and opens it.
    pub fn add_file(&mut self, name: &str, text: &str) -> Option<File> {
        if self.files().len() >= Workspace::MAX_FILES {
            self.complain(format!("No more than {} files can be open.", Workspace::MAX_FILES));
            return None;
        }
        let file = File { name: unused_name(self.files(), name), text: text.into() };
        self.open_file = self.files().len();
        self.edit_files(|files| files.push(file.clone()));
        Some(file)
    }

    /// Adds a file that exists elsewhere, and so belongs to the rules as loaded.
    pub fn load_file(&mut self, name: &str, text: &str) {
        // Nobody wants their site's rules layered over the example that happened to be open.
        if examples::all().iter().any(|example| example.workspace.files == self.work.workspace.files) {
            self.edit_files(Vec::clear);
            self.work.baseline = Rc::default();
            self.opened += 1;
            if self.notice.is_none() {
                self.tell("Your files took the place of the example's.");
            }
        }
        if let Some(file) = self.add_file(name, text) {
            let others = self.work.baseline.iter().filter(|old| old.name != file.name).cloned();
            self.work.baseline = others.chain([file.clone()]).collect();
        }
    }

    pub fn rename_file(&mut self, wanted: &str) {
        let Some(old) = self.file().map(|file| file.name.clone()).filter(|old| **old != *wanted.trim()) else { return };
        let (index, name) = (self.open_file, unused_name(self.files(), wanted));
        self.edit_files(|files| files[index].name = name.clone());
        let renamed =
            |file: &File| File { name: if file.name == old { &name } else { &file.name }.clone(), ..file.clone() };
        self.work.baseline = self.work.baseline.iter().map(renamed).collect();
    }

    pub fn move_file(&mut self, by: isize) {
        let from = self.open_file;
        if let Some(to) = from.checked_add_signed(by).filter(|to| *to < self.files().len()) {
            self.open_file = to;
            self.edit_files(|files| files.swap(from, to));
        }
    }

    pub fn remove_file(&mut self) {
        let (index, Some(file)) = (self.open_file, self.file().cloned()) else { return };
        self.edit_files(|files| drop(files.remove(index)));
        let text = format!("Removed {}.", file.name);
        self.notice = Some(Notice { text, is_problem: false, undo: Some(Undo::File(index, file)) });
    }

    pub fn replace_job(&mut self, job: String) {
        let undo = Some(Undo::Job(std::mem::replace(&mut self.edit().job, job.into())));
        self.notice = Some(Notice { text: "The job was replaced.".into(), is_problem: false, undo });
    }

    pub fn undo(&mut self) {
        match self.notice.take().and_then(|notice| notice.undo) {
            Some(Undo::File(index, file)) => {
                let file = File { name: unused_name(self.files(), &file.name), ..file };
                self.open_file = index;
                self.edit_files(|files| files.insert(index.min(files.len()), file));
            }
            Some(Undo::Job(job)) => self.edit().job = job,
            None => {}
        }
    }

    pub fn apply_fix(&mut self, fix: &Fix) {
        let mut edits: Vec<_> = fix.edits.iter().collect();
        edits.sort_by(|first, second| second.place.cmp(&first.place));
        for edit in edits {
            let Place { file, line, column, end_line, end_column } = &edit.place;
            let Some(old) = self.files().iter().find(|open| *open.name == **file) else { continue };
            let source = SourceFile::new(file.clone(), &old.text);
            let (start, end) = (source.written_offset(*line, *column), source.written_offset(*end_line, *end_column));
            let text = [&source.written()[..start], &edit.text, &source.written()[end..]].concat();
            self.set_text(file, text.into());
        }
    }

    pub fn reveal(&mut self, place: Place) {
        if let Some(index) = self.files().iter().position(|file| *file.name == *place.file) {
            let number = self.reveal.as_ref().map_or(0, |(last, _)| last + 1);
            (self.open_file, self.pane, self.reveal) = (index, Pane::Rules, Some((number, place)));
        }
    }

    pub fn ask_about(&mut self, rule: Rc<str>) {
        (self.asked, self.pane, self.panel) = (Some(rule), Pane::Decision, "Why");
    }
}

impl Reducible for State {
    type Action = Box<dyn FnOnce(&mut State)>;

    fn reduce(mut self: Rc<Self>, change: Self::Action) -> Rc<Self> {
        change(Rc::make_mut(&mut self));
        self
    }
}

/// The state as it was when the component was drawn, and the means to change it.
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

    /// Decodes the files that the page reads, and hands `take` each one's name and text.
    pub fn receiver(&self, take: impl Fn(&mut State, &str, &str) + 'static) -> page::Receiver {
        let receive = self.on(move |state, (name, bytes, problem): (String, Vec<u8>, Option<String>)| {
            let decoded = || decode(&name, &bytes).map_err(|fault| format!("{}; save it as UTF-8", fault.message));
            match problem.map_or_else(decoded, Err) {
                Ok(text) => take(state, &name, &text),
                Err(cause) => state.complain(format!("{name} cannot be opened: {cause}.")),
            }
        });
        Closure::new(move |name, bytes, problem| receive.emit((name, bytes, problem)))
    }
}
