//! Applies the fixes that are no guess, and tries out all of them before an editor offers one.

use allot_base::prelude::*;
use allot_base::source::yaml::{Content, Node};
use allot_base::source::{Diagnostic, Place, Severity, SourceFile};
use allot_engine::rewrite::{Rewrite, load_error};
use allot_engine::rules::{Definition, Entry, RuleSet};
use allot_model::job::Job;
use serde::Serialize;

use super::failures;
use super::findings::{Options, findings};
use super::patch::{patched, without_overlaps};
use crate::probe;
use crate::tools::Catalogue;

/// One fix can bring another to light.
const MOST_ROUNDS: usize = 10;
/// Each trial loads the rules again. `lint` runs at every keystroke, so it has fewer.
const MOST_TRIALS: usize = 200;
const MOST_TRIALS_OF_OFFERS: usize = 24;

/// A file that fixes have changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fixed {
    pub name: Str,
    pub text: String,
    pub fixes: usize,
}

/// What [`mend`] did and did not do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mended {
    /// They were checked together, so write all of them or none.
    pub files: Vec<Fixed>,
    pub declined: Vec<Declined>,
}

/// A fix that is no guess, but was not applied.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Declined {
    pub place: Place,
    pub title: String,
    pub reason: String,
}

/// The files that have something to fix.
pub fn fix(files: Vec<SourceFile>, options: &Options) -> Vec<Fixed> {
    mend(files, options, &|_| true).files
}

/// As [`fix`], with the reason for each fix that is left out. Files that `is_editable` refuses by name stay as they are.
pub fn mend(files: Vec<SourceFile>, options: &Options, is_editable: &dyn Fn(&str) -> bool) -> Mended {
    let mut mender = Mender { options, is_editable, applied: Vec::new(), declined: Vec::new(), trials: MOST_TRIALS };
    let written = RuleSet::load_leniently(files.clone());
    let mut rules = mender.loadable(written);
    for _ in 0..MOST_ROUNDS {
        let Some(next) = rules.as_ref().and_then(|rules| mender.round(rules)) else { break };
        rules = Some(next);
    }
    let changed = rules.iter().flat_map(|rules| &rules.sources().0).zip(&files);
    let fixed = changed.filter(|(new, old)| new.written() != old.written()).map(|(new, _)| {
        let fixes = mender.applied.iter().filter(|found| places(found).any(|place| place.file == new.name)).count();
        Fixed { name: new.name.clone(), text: new.written().to_owned(), fixes }
    });
    Mended { files: fixed.collect(), declined: mender.declined }
}

struct Mender<'a> {
    options: &'a Options,
    is_editable: &'a dyn Fn(&str) -> bool,
    applied: Vec<Diagnostic>,
    declined: Vec<Declined>,
    trials: usize,
}

impl Mender<'_> {
    /// The findings whose fix is sure, can be written, and has not been declined.
    fn sure_findings(&mut self, rules: &RuleSet) -> Vec<Diagnostic> {
        let mut found = findings(rules, self.options, &Catalogue::default());
        found.retain(|found| {
            let Some(fix) = found.fix.as_ref().filter(|fix| !fix.is_guess) else { return false };
            let is_same = |it: &Declined| {
                (&it.place.file, it.place.line, &it.title) == (&found.place.file, found.place.line, &fix.title)
            };
            if self.declined.iter().any(is_same) {
                return false;
            }
            let fixed_in_place = places(found).find(|place| !(self.is_editable)(&place.file));
            fixed_in_place
                .inspect(|place| self.decline(found, format!("`{}` is not a file of its own here", place.file)))
                .is_none()
        });
        found
    }

    fn decline(&mut self, found: &Diagnostic, reason: String) {
        let title = found.fix.as_ref().map(|fix| fix.title.clone()).unwrap_or_default();
        self.declined.push(Declined { place: found.place.clone(), title, reason });
    }

    /// The rules with what keeps them from loading fixed. These fixes can only be judged together.
    fn loadable(&mut self, written: RuleSet) -> Option<RuleSet> {
        if load_error(&written).is_none() {
            return Some(written);
        }
        let mut repaired = None;
        for _ in 0..MOST_ROUNDS {
            let rules = repaired.as_ref().unwrap_or(&written);
            let errors: Vec<_> = rules.warnings().into_iter().filter(|it| it.severity == Severity::Error).collect();
            let found = if errors.is_empty() { Vec::new() } else { self.sure_findings(rules) };
            let batch = without_overlaps(found.iter().filter(|it| errors.iter().any(|error| error.place == it.place)));
            let Some(files) = patched(rules.sources(), &batch).filter(|_| !batch.is_empty()) else { break };
            self.applied.extend(batch.into_iter().cloned());
            repaired = Some(RuleSet::load_leniently(files));
        }
        let after = repaired.as_ref().unwrap_or(&written);
        let Err(objection) = (Rewrite::Entries { before: &written, after, is_meant: &|_| true, jobs: &[] }).check()
        else {
            return repaired;
        };
        self.applied.clear();
        self.sure_findings(&written).iter().for_each(|found| self.decline(found, objection.to_string()));
        None
    }

    /// The rules with every fix that passes the check, unless none does. A batch that fails is tried in halves.
    fn round(&mut self, rules: &RuleSet) -> Option<RuleSet> {
        let found = self.sure_findings(rules);
        let all = without_overlaps(found.iter());
        if all.is_empty() {
            return None;
        }
        let jobs = [self.options.jobs.clone(), made_up_jobs(rules)].concat();
        let (mut accepted, mut result, mut batches) = (Vec::new(), None, vec![&all[..]]);
        while let Some(batch) = batches.pop() {
            if self.trials == 0 {
                let reason = "too many other fixes failed their check; mend those first";
                batch.iter().for_each(|found| self.decline(found, reason.into()));
                continue;
            }
            self.trials -= 1;
            match (try_out(rules, &[&accepted, batch].concat(), Some(&jobs)), batch) {
                (Ok(after), _) => {
                    accepted.extend(batch);
                    result = Some(after);
                }
                (Err(reason), [found]) => self.decline(found, reason),
                (Err(_), _) => batches.extend(batch.chunks(batch.len().div_ceil(2)).rev()),
            }
        }
        self.applied.extend(accepted.into_iter().cloned());
        result
    }
}

/// Takes away each fix after which rules that load would not, or would differ elsewhere.
pub(super) fn withdraw_harmful(rules: &RuleSet, found: &mut [Diagnostic]) {
    let offers: Vec<usize> = (0..found.len()).filter(|index| found[*index].fix.is_some()).collect();
    if offers.is_empty() || load_error(rules).is_some() {
        return;
    }
    let (site_wide, local): (Vec<usize>, Vec<usize>) = offers.iter().partition(|it| is_site_wide(rules, &found[**it]));
    let mut trials = 0..MOST_TRIALS_OF_OFFERS;
    for index in site_wide {
        let files = trials.next().and_then(|_| patched(rules.sources(), &[&found[index]]));
        if files.is_none_or(|files| RuleSet::load(files).is_err()) {
            found[index].fix = None;
        }
    }
    let mut batches = Vec::from_iter((!local.is_empty()).then_some(&local[..]));
    while let Some(batch) = batches.pop() {
        let fixes = without_overlaps(batch.iter().map(|index| &found[*index]));
        let passes = trials.next().map(|_| try_out(rules, &fixes, None).is_ok());
        match passes {
            Some(true) => {}
            Some(false) if batch.len() > 1 => batches.extend(batch.chunks(batch.len().div_ceil(2))),
            _ => batch.iter().for_each(|index| found[*index].fix = None),
        }
    }
}

/// Whether it is about a section's name or a key of `global`. Such a fix is always a guess, and may change any entry.
fn is_site_wide(rules: &RuleSet, found: &Diagnostic) -> bool {
    let documents = rules.files().iter().filter_map(|file| file.document.as_ref());
    let mappings = documents.flat_map(|document| [Some(document), document.get("global")]).flatten();
    mappings.filter_map(Node::as_map).flatten().any(|(key, _)| rules.sources().place(key.span) == found.place)
}

/// The rules with these fixes, which are meant to change the entries that they stand in and the heirs of those. With
/// `jobs`, those are decided, and so are jobs made up from the result.
fn try_out(before: &RuleSet, fixes: &[&Diagnostic], jobs: Option<&[Rc<Job>]>) -> Result<RuleSet, String> {
    let files = patched(before.sources(), fixes).ok_or("the template does not give that line as it is written")?;
    let after = RuleSet::load_leniently(files);
    let places: Vec<&Place> = fixes.iter().flat_map(|found| places(found)).collect();
    let mut meant = OrderedMap::<*const Definition, ()>::default();
    for ((source, old), new) in before.sources().0.iter().zip(before.files()).zip(after.files()) {
        let lines: OrderedMap<u32, ()> =
            places.iter().filter(|place| place.file == source.name).map(|place| (place.line, ())).collect();
        let is_edited = |node: &Node| {
            let place = source.place(node.span.bytes());
            (place.line..=place.end_line).any(|line| lines.contains_key(&line))
        };
        for (old, new) in old.definitions.iter().zip(&new.definitions).filter(|_| !lines.is_empty()) {
            if is_edited(&old.key_node) || any_scalar(&old.body, &is_edited) {
                meant.extend([old, new].map(|definition| (Rc::as_ptr(definition), ())));
            }
        }
    }
    let is_meant = |entry: &Entry| entry.lineage.iter().any(|definition| meant.contains_key(&Rc::as_ptr(definition)));
    let jobs = jobs.filter(|_| load_error(&after).is_none()).map(|jobs| [jobs, &made_up_jobs(&after)].concat());
    let rewrite = Rewrite::Entries { before, after: &after, is_meant: &is_meant, jobs: &jobs.unwrap_or_default() };
    rewrite.check().map_err(|objection| objection.to_string())?;
    Ok(after)
}

fn places(found: &Diagnostic) -> impl Iterator<Item = &Place> {
    found.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.place)
}

fn any_scalar(node: &Node, test: &dyn Fn(&Node) -> bool) -> bool {
    match &node.content {
        Content::Scalar(_) => test(node),
        Content::List(items) => items.iter().any(|item| any_scalar(item, test)),
        Content::Map(pairs) => pairs.iter().any(|(key, value)| test(key) || any_scalar(value, test)),
    }
}

fn made_up_jobs(rules: &RuleSet) -> Vec<Rc<Job>> {
    probe::jobs(rules, &failures::options(), &[]).jobs.into_iter().map(|probe| probe.job).collect()
}
