//! Adding the user's own files: what must be asked first, and what makes way for them.

use std::collections::BTreeSet;
use std::rc::Rc;

use allot_core::data::Data;
use allot_core::source::yaml::Node;
use allot_core::source::{decode, is_template};

use crate::document::{Document, Encoding, Id, Kind, parse};
use crate::names;
use crate::recognise::{Content, recognise};
use crate::session::{Batch, Session};
use crate::workspace::Workspace;

/// A file on its way in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incoming {
    pub file: Document,
    pub is_job: bool,
    /// For files that were asked for together and may arrive apart: the request's number, and this file's place in it.
    pub turn: Option<(u32, u32)>,
}

impl Incoming {
    /// The error is the end of "NAME cannot be opened: ".
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, String> {
        let text = decode(name, bytes).map_err(|fault| format!("{}; save it as UTF-8", fault.message))?;
        if text.contains('\0') {
            return Err("it is not text".into());
        }
        let content = recognise(name, &text);
        let kind = if let Content::File(kind) = content { kind } else { Kind::default() };
        let file = Document::new(kind, &names::tidy(name, kind), &text);
        let file = Document { encoding: Encoding::of(&text, bytes), ..file };
        Ok(Self { file, is_job: content == Content::Job, turn: None })
    }

    fn is_tool(&self) -> bool {
        self.file.name.to_ascii_lowercase().ends_with(".xml") && !self.file.text.contains("<job_conf")
    }

    fn is_rules(&self) -> bool {
        !self.is_job && !self.is_tool() && self.file.kind == Kind::Rules
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// Does the example stay?
    Example,
    /// Do these take the place of the open files of their names? Each is the new file's name and the open one's.
    Copies(Vec<(Rc<str>, Rc<str>)>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answers {
    pub keeps_example: Option<bool>,
    pub replaces_copies: Option<bool>,
}

/// What adding did.
#[derive(Debug, Default)]
pub struct Added {
    pub new: Vec<Id>,
    pub replaced: Vec<Id>,
    /// Those that were open already, just as they are.
    pub unchanged: Vec<Id>,
    pub has_job: bool,
    pub tools: usize,
    pub example_left: bool,
    pub problems: Vec<String>,
}

/// False of a file that has only tools, or only destinations to inherit from, as the shared database has.
fn may_place_jobs(file: &Document) -> bool {
    let Some(rules) = parse(&file.text).filter(|_| !is_template(&file.name)) else { return true };
    let is_abstract = |entry: &Node| entry.get("abstract").is_some_and(|flag| flag.to_data() == Data::Bool(true));
    rules.get("destinations").and_then(Node::as_map).unwrap_or_default().iter().any(|(_, entry)| !is_abstract(entry))
}

impl Session {
    /// What the user has yet to answer before these files are added.
    pub fn question(&self, files: &[Incoming], answers: Answers) -> Option<Question> {
        let is_plain = files.iter().any(Incoming::is_rules) && !self.work.has_edited_example();
        if self.meets_example(files) && answers.keeps_example.is_none() && !is_plain {
            return Some(Question::Example);
        }
        let copies = self.copies(files, self.meets_example(files) && answers.keeps_example != Some(true));
        let differing = files.iter().zip(copies).filter_map(|(Incoming { file, .. }, open)| {
            open.filter(|open| open.text != file.text).map(|open| (file.name.clone(), open.name.clone()))
        });
        Some(differing.collect::<Vec<_>>())
            .filter(|all| !all.is_empty() && answers.replaces_copies.is_none())
            .map(Question::Copies)
    }

    /// Whether these files would come to stand beside an example's.
    pub fn meets_example(&self, files: &[Incoming]) -> bool {
        self.work.example.is_some() && files.iter().any(|incoming| !incoming.is_job)
    }

    /// For each file, the open one that it is a copy of: of several with its name, the one with most of its lines.
    fn copies(&self, files: &[Incoming], example_leaves: bool) -> Vec<Option<&Document>> {
        let mut copies: Vec<Option<&Document>> = Vec::new();
        for Incoming { file, is_job, turn } in files {
            let is_sibling = |id| self.is_in_batch(*turn) && self.batch.arrived.iter().any(|(_, own)| *own == id);
            let lines: BTreeSet<&str> = file.text.lines().collect();
            let open = self.workspace().all(file.kind).filter(|open| {
                let is_left_out = *is_job || (example_leaves && open.made_up) || is_sibling(open.id);
                !is_left_out && names::is_copy(&file.name, &open.name) && !copies.contains(&Some(open))
            });
            let likeness =
                |open: &&Document| open.text.lines().filter(|line| lines.contains(line)).collect::<BTreeSet<_>>().len();
            let best = open.max_by_key(|open| (open.text == file.text, likeness(open)));
            copies.push(best);
        }
        copies
    }

    fn is_in_batch(&self, turn: Option<(u32, u32)>) -> bool {
        turn.is_some_and(|(number, _)| self.batch.number == Some(number))
    }

    /// Adds the files in one step. Unless the answers say otherwise, the example leaves and no open file is replaced.
    pub fn add(&mut self, files: &[Incoming], answers: Answers) -> Added {
        let label = match files {
            [only] => format!("adding {}", only.file.name),
            _ => format!("adding {} files", files.len()),
        };
        self.step(label, |session| {
            let mut added = Added::default();
            match answers.keeps_example {
                _ if !session.meets_example(files) => {}
                Some(true) if files.iter().any(Incoming::is_rules) => session.adopt_example(),
                Some(true) => {}
                _ => {
                    session.dismiss_example();
                    added.example_left = true;
                }
            }
            // Compare starts from the first rules that can place a job. Whatever is added to them later is a change.
            let is_baseline = !session.work.as_loaded().all(Kind::Rules).any(may_place_jobs);
            let copies: Vec<_> = session.copies(files, false).into_iter().map(Option::<&_>::cloned).collect();
            for (incoming @ Incoming { file, is_job, turn }, open) in files.iter().zip(copies) {
                match open {
                    _ if incoming.is_tool() => {
                        session.work.workspace.site.put_tool(file.file());
                        added.tools += 1;
                    }
                    _ if *is_job => {
                        session.put_job(file.text.clone());
                        added.has_job = true;
                    }
                    Some(open) if open.text == file.text || answers.replaces_copies == Some(true) => {
                        session.overwrite(open.id, file);
                        session.work.workspace.edit_file(open.id, |file| file.made_up = false);
                        if open.text == file.text { &mut added.unchanged } else { &mut added.replaced }.push(open.id);
                    }
                    _ => match session.insert(file.clone()) {
                        Ok(id) => {
                            if session.take_turn(id, *turn, is_baseline) {
                                session.rebase(Some(id));
                            }
                            added.new.push(id);
                        }
                        Err(problem) => added.problems.push(problem),
                    },
                }
            }
            added
        })
    }

    /// Puts a file before those that were asked for after it, and says whether it is one of the rules as loaded.
    fn take_turn(&mut self, id: Id, turn: Option<(u32, u32)>, is_baseline: bool) -> bool {
        let Some((number, place)) = turn else { return is_baseline };
        if !self.is_in_batch(turn) {
            self.batch = Batch { number: Some(number), arrived: Vec::new(), is_baseline };
        }
        let arrived = &mut self.batch.arrived;
        self.work.workspace.edit(|files| {
            let Some(own) = files.iter().position(|file| file.id == id) else { return };
            let is_later = |file: &Document| arrived.iter().any(|(other, id)| *other > place && *id == file.id);
            if let Some(later) = files[..own].iter().position(|file| file.kind == files[own].kind && is_later(file)) {
                files[later..=own].rotate_right(1);
            }
        });
        arrived.push((place, id));
        self.batch.is_baseline
    }

    /// The example's files become the user's own. Its history does not, as no real job is in it.
    fn adopt_example(&mut self) {
        let work = &mut self.work;
        work.workspace = work.workspace.with_each(|file| file.made_up = false);
        work.baseline = work.as_loaded().with_each(|file| file.made_up = false).files;
        (work.example, work.histories) = (None, work.real_histories());
    }

    fn dismiss_example(&mut self) {
        if self.work.has_edited_example() {
            self.shelve_work(self.work.clone());
        }
        let id = self.new_id();
        let work = &mut self.work;
        if work.has_made_up_job() {
            work.workspace.job = Workspace::default().job;
        }
        work.workspace.edit(|files| files.retain(|file| !file.made_up));
        work.workspace.site = Default::default();
        // The destination that a listing was given to has left too.
        work.workspace = work.workspace.with_each(|file| file.nodes_of = None);
        work.baseline = work.workspace.files.clone();
        (work.id, work.example, work.histories) = (id, None, work.real_histories());
    }
}
