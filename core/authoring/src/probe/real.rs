//! Holds made-up jobs to what is known of the site's tools.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::rules::RuleSet;
use allot_model::job::{Job, Tool};

use super::aspect::Aspect;
use super::clue::Clue;
use crate::tools::absence::absences;
use crate::tools::key::Key;
use crate::tools::toolbox::{Toolbox, keys_matching};
use crate::tools::{Catalogue, KnownTool, fill, id};

const MOST_VERSIONS: usize = 40;

/// The site's tools, as one rule set meets them. With an empty catalogue, any job may be real.
pub(crate) struct RealTools {
    pub toolbox: Toolbox,
    /// The keys of the entries that no installed tool meets.
    absent: OrderedMap<Str, ()>,
}

impl RealTools {
    /// One for each rule set. They agree on each tool's id.
    pub fn of_sides(catalogue: &Catalogue, sides: &[&RuleSet]) -> Vec<Rc<Self>> {
        let catalogue = Rc::new(catalogue.with_ids(sides));
        let of_side = |rules: &&RuleSet| {
            let toolbox = Toolbox::new(catalogue.clone(), rules);
            let absent = absences(&toolbox, rules).into_iter().map(|it| (it.entry.key.clone(), ())).collect();
            Rc::new(Self { toolbox, absent })
        };
        sides.iter().map(of_side).collect()
    }

    pub fn of(catalogue: &Catalogue, rules: &RuleSet) -> Rc<Self> {
        Self::of_sides(catalogue, &[rules]).swap_remove(0)
    }

    pub fn is_absent(&self, key: &str) -> bool {
        self.absent.contains_key(key)
    }

    /// Up to `most` tools for each way of meeting the entries.
    pub fn sample(&self, most: usize) -> impl Iterator<Item = &KnownTool> {
        let mut counts = OrderedMap::<(&[Str], Option<&Str>), usize>::default();
        self.toolbox.members.iter().filter_map(move |(tool, keys)| {
            let count = counts.entry((keys, tool.tool_type.as_ref())).or_default();
            *count += 1;
            (*count <= most).then_some(tool)
        })
    }

    /// The known versions of a job's tool, and among them the job's own.
    pub fn known(&self, tool: &Tool) -> (&[KnownTool], Option<&KnownTool>) {
        let (repository, name, version) = id::split(&tool.id);
        let versions = if tool.uuid.is_some() { &[] } else { self.toolbox.catalogue.versions(repository, name) };
        let version = tool.version.as_deref().or(version);
        (versions, versions.iter().rfind(|it| version.is_none_or(|version| it.version() == version)))
    }

    /// The job as Galaxy would make it, with its tool's type and whole form. `None` if the site cannot have such a job.
    pub fn realise(&self, rules: &RuleSet, job: &Rc<Job>) -> Option<Rc<Job>> {
        let (versions, own) = self.known(&job.tool);
        let Some(newest) = versions.last() else {
            let is_absent =
                !self.absent.is_empty() && keys_matching(rules, &job.tool.id).iter().any(|it| self.is_absent(it));
            return (!is_absent).then(|| job.clone());
        };
        let mut job = Job::clone(job);
        let tool = match own {
            Some(own) => own.clone(),
            None if versions.iter().any(|it| it.lists_versions) => return None,
            // The rules may serve a version that the catalogue lacks, if their code or one of their keys asks for it.
            None if job.tool.version.is_some()
                || keys_matching(rules, &job.tool.id).iter().any(|key| Key::read(key).minds_version) =>
            {
                KnownTool { version: Some(job.tool.version().into()), ..newest.clone() }
            }
            None => return None,
        };
        job.tool = tool.to_tool();
        if let Some(form) = &tool.form {
            job.params = fill::loosely(form, &job.params, &job.inputs);
        }
        Some(Rc::new(job))
    }

    /// The job without the parameters that are its form's defaults, to show it by.
    pub fn essence(&self, job: &Rc<Job>) -> Rc<Job> {
        let (versions, own) = self.known(&job.tool);
        match own.or(versions.last()).and_then(|tool| tool.form.as_ref()) {
            Some(form) => {
                Rc::new(Job { params: fill::changed(&Vec::from_iter(&**form), &job.params), ..Job::clone(job) })
            }
            None => job.clone(),
        }
    }

    /// Whether the job is of a known tool, but of a version that the site is not known to have.
    pub fn has_made_up_version(&self, job: &Job) -> bool {
        matches!(self.known(&job.tool), ([_, ..], None))
    }

    /// Adds the tool's known versions to those that code suggests.
    pub(super) fn add_versions(&self, tool: &Tool, clues: &mut [Clue]) {
        let known = || self.known(tool).0.iter().rev().take(MOST_VERSIONS).map(|it| Data::from(it.version()));
        for clue in clues.iter_mut().filter(|clue| clue.aspect == Aspect::Version) {
            clue.values.retain(|value| known().all(|known| known != *value));
            clue.values.splice(0..0, known());
        }
    }
}
