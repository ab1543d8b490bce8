//! Decides each attempt of one process, and gathers what has to be written for it.

use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_engine::render::{Executor, Settings};
use allot_model::gpu::warning;

use super::asked::{Asked, cluster_options};
use super::changes::{Attempt, Row};
use super::configs::Configs;
use super::groovy::Value;
use super::selectors::{Call, Rank};
use super::sizing::{Bound, Decided, Growth, Layer, Sizer};
use super::task::{Amount, Resource, Task};

/// How often a task may be tried in all.
pub const ATTEMPTS: core::ops::RangeInclusive<u32> = 1..=20;
const USUAL_ATTEMPTS: u32 = 3;

/// Exit statuses of a task that was killed by a signal, as one that is out of memory or time is.
const RETRY: &str = "{ task.exitStatus in (130..145) ? 'retry' : 'terminate' }";

pub struct Plan<'a> {
    /// As the pipeline has it.
    pub task: Task<'a>,
    pub attempts: u32,
    /// The source of each directive that changes.
    pub changes: OrderedMap<&'static str, String>,
    pub is_exclusive: bool,
    /// Its `pod` only marks it, so that exclusive jobs keep away.
    pub is_pod_only_marked: bool,
}

pub struct Planner<'a> {
    pub configs: &'a Configs,
    pub sizer: Sizer<'a>,
    pub settings: &'a Settings,
    /// Nothing leaves retries to the pipeline, except for amounts that the rules set.
    pub attempts: Option<u32>,
}

impl<'a> Planner<'a> {
    pub fn plan(&self, call: &'a Call, warnings: &mut Vec<Warning>) -> Result<Plan<'a>, String> {
        if call.name.is_empty() || !call.name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | ':')) {
            return Err("a process's name has only letters, digits, `_` and `:`".into());
        }
        let original = Task::new(self.configs, call);
        let (mut task, mut changes) = (original.clone(), OrderedMap::default());
        let (executor, is_pinned) = self.executor(&task, warnings)?;
        if let Some(name) = executor.map(Executor::name).filter(|name| self.own_executor(&task).as_text() != Some(name))
        {
            task.set("executor", Value::text(name));
            changes.insert("executor", format!("'{name}'"));
        }

        let is_moved = !changes.is_empty();

        let wanted = self.attempts.unwrap_or(USUAL_ATTEMPTS);
        let own_attempts = own_attempts(&task);
        let attempts = self.attempts.filter(|count| *count > 1).unwrap_or(wanted.max(own_attempts.unwrap_or(1)));
        let reached = own_attempts.filter(|_| self.attempts.is_none_or(|count| count == 1)).unwrap_or(attempts);
        let mut asked: Vec<Asked> = (1..=attempts).map(|number| Asked::by(&task.at(number), executor)).collect();
        // Of a pipeline that retries more often than is decided here, a size that is still growing has no known end.
        let last = task.value("maxRetries").whole().and_then(|retries| u32::try_from(retries).ok()?.checked_add(1));
        let beyond = last.filter(|last| *last > reached && reached == *ATTEMPTS.end() && self.attempts.is_none());
        let beyond = beyond.map(|number| Asked::by(&task.at(number), executor));
        let is_unread = |resource: &Resource| {
            asked.iter().any(|asked| asked.amount(*resource) == Amount::Unread)
                || beyond.iter().zip(asked.last()).any(|(it, last)| it.amount(*resource) != last.amount(*resource))
        };
        let unread: Vec<Resource> = Resource::ALL.into_iter().filter(is_unread).collect();
        for each in &mut asked {
            *each = unread.iter().fold(each.clone(), |each, resource| each.with(*resource, Amount::Unread));
        }
        if !cluster_options(&task, executor).text.gaps.is_empty() {
            let message = format!(
                "{} cannot be read in full, so the rules do not see any size in the rest of it",
                task.describe("clusterOptions")
            );
            warnings.push(warning("directive-not-read", message));
        }

        let first = self.sizer.decide(call, 1, &asked[0], &[])?;
        let bound = |number: u32, asked: &Asked, decided: &Decided| {
            let of = |resource: Resource| self.sizer.bound(call, number, asked, resource, decided.amount(resource));
            Resource::ALL.map(|resource| unread.contains(&resource).then(|| of(resource)))
        };
        let first_bounds = bound(1, &asked[0], &first);
        let mut bounds = first_bounds;
        let layers = self.layers(call, &asked[0], &first, &bounds);
        let (mut rows, mut last, mut is_retry_sized, mut has_stopped) =
            (Vec::<Row>::new(), first.clone(), false, false);
        for (number, now) in (1..).zip(&asked) {
            let task = task.at(number);
            let row = |decided: &Decided, bounds| {
                let (sizer, settings, container) = (&self.sizer, self.settings, self.configs.container());
                Attempt { sizer, settings, task: &task, asked: now, decided, executor, is_moved, container, bounds }
                    .changes()
            };
            let mut outcome = None;
            if number > 1 && !has_stopped {
                let next = self.retry(call, number, (&asked[0], &first), now, &layers).and_then(|(next, is_sized)| {
                    if !is_pinned && self.executor_of(&next).or(executor) != executor {
                        return Err("it would need another executor, which Nextflow cannot change on a retry".into());
                    }
                    let grown = bound(number, now, &next);
                    // A grown amount differs from what any request would get, and is as fixed as the first was.
                    let bounds = Resource::ALL
                        .map(|it| first_bounds[it as usize].filter(|it| *it == Bound::Fixed).or(grown[it as usize]));
                    Ok((row(&next, bounds)?, next, bounds, is_sized))
                });
                match next {
                    Ok((row, next, its_bounds, is_sized)) => {
                        (outcome, last, bounds) = (Some(row), next, its_bounds);
                        is_retry_sized |= is_sized;
                    }
                    Err(why) => {
                        has_stopped = true;
                        let message = format!("sizes stop growing at attempt {number}: {why}");
                        warnings.extend((number <= reached).then(|| warning("retry-not-grown", message)));
                    }
                }
            }
            let row = outcome.map_or_else(|| row(&last, bounds), Ok)?;
            if number <= reached {
                let is_seen_to =
                    |it: &Warning| it.code == "container-sees-every-gpu" && self.configs.passes_on_visible_devices();
                warnings.extend(last.warnings.iter().chain(&row.warnings).filter(|it| !is_seen_to(it)).cloned());
            }
            rows.push(row);
        }

        for name in super::setting::DIRECTIVES {
            let Some(any) = rows.iter().find_map(|row| row.sources.get(name)) else { continue };
            let source =
                |(number, row): (u32, &Row)| row.sources.get(name).cloned().or_else(|| kept(&task.at(number), name));
            changes.insert(
                name,
                by_attempt((1..).zip(&rows).map(|row| source(row).unwrap_or_else(|| any.clone())).collect()),
            );
        }
        if wanted > 1 && (is_retry_sized || self.attempts.is_some()) {
            let has_own_strategy = task.setting("errorStrategy").is_some();
            changes.extend((!has_own_strategy).then(|| ("errorStrategy", RETRY.into())));
            if self.attempts.is_some() || !has_own_strategy && task.setting("maxRetries").is_none() {
                changes.insert("maxRetries", (wanted - 1).to_string());
            }
        }
        Ok(Plan {
            task: original,
            attempts,
            changes,
            is_exclusive: rows.iter().any(|row| row.is_exclusive),
            is_pod_only_marked: rows.iter().all(|row| row.is_pod_only_marked),
        })
    }

    fn own_executor(&self, task: &Task) -> Value {
        let named = [task.value("executor"), self.configs.executor()].into_iter().find(|name| *name != Value::Null);
        named.unwrap_or_else(|| Value::text("local"))
    }

    fn executor_of(&self, decided: &Decided) -> Option<Executor> {
        let submission = decided.placement.submission(&decided.job);
        self.settings.over(&submission.settings).executor.or_else(|| Executor::of_runner(submission.runner.as_deref()?))
    }

    /// The rules' executor, or else the pipeline's, and whether the pipeline keeps this process off the cluster.
    fn executor(&self, task: &Task, warnings: &mut Vec<Warning>) -> Result<(Option<Executor>, bool), String> {
        let named = self.own_executor(task);
        let own = Executor::NAMES.iter().find(|(name, _)| named.as_text() == Some(name)).map(|(_, it)| *it);
        let decided = self.sizer.decide(task.call, 1, &Asked::by(task, own), &[])?;
        let chosen = self.executor_of(&decided);
        if own == Some(Executor::Local) && task.rank("executor") > Rank::Default && chosen.is_some() && chosen != own {
            let message =
                format!("{} keeps it on the machine that runs Nextflow, and stays in force", task.describe("executor"));
            warnings.push(warning("executor-kept", message));
            return Ok((own, true));
        }
        let is_named = task.setting("executor").is_some() || self.configs.executor() != Value::Null;
        Ok((chosen.or(own.filter(|_| is_named)), false))
    }

    /// How memory and time grow on a retry. What the pipeline asks for grows only if attempts were asked for.
    fn layers(&self, call: &Call, asked: &Asked, first: &Decided, bounds: &[Option<Bound>; 4]) -> Vec<Growth> {
        let growth = |resource: Resource| {
            let given = first.amount(resource).filter(|given| *given > 0.0)?;
            if self.attempts == Some(1) || bounds[resource as usize].is_some_and(|bound| bound != Bound::Fixed) {
                return None;
            }
            match (self.sizer.layer(call, asked, resource, given), asked.amount(resource)) {
                (Layer::Request, Amount::Of(own)) => self.attempts.map(|_| (resource, Layer::Request, own)),
                (layer, _) => Some((resource, layer, given)),
            }
        };
        [Resource::Memory, Resource::Time].into_iter().filter_map(growth).collect()
    }

    /// A later attempt, and whether it is the rules that make it differ from the first.
    fn retry(
        &self,
        call: &Call,
        number: u32,
        first: (&Asked, &Decided),
        now: &Asked,
        layers: &[Growth],
    ) -> Result<(Decided, bool), String> {
        let (at_first, first) = first;
        let own = self.sizer.decide(call, number, now, &[])?;
        let is_unchanged =
            |it: &Decided, resource: Resource| resource.is_same(it.amount(resource), first.amount(resource));
        let again = self.sizer.decide(call, number, at_first, &[])?;
        let place = |it: &Decided| (it.placement.destination.clone(), it.placement.allotment.clone());
        if !Resource::ALL.into_iter().all(|resource| is_unchanged(&again, resource)) || place(&again) != place(first) {
            return Ok((own, true));
        }
        let is_still = |(resource, layer, _): &&Growth| {
            is_unchanged(&own, *resource)
                && (*layer != Layer::Request || now.amount(*resource) == at_first.amount(*resource))
        };
        let growth: Vec<Growth> = layers
            .iter()
            .filter(is_still)
            .map(|&(it, layer, amount)| (it, layer, amount * f64::from(number)))
            .collect();
        let grown = self.sizer.decide(call, number, now, &growth)?;
        let has_grown = growth.iter().any(|(resource, ..)| !is_unchanged(&grown, *resource));
        Ok((grown, has_grown))
    }
}

impl Plan<'_> {
    /// Source that gives the process what the pipeline gives it.
    pub fn own_source(&self, name: &str) -> Option<String> {
        match self.task.setting(name) {
            Some(setting) if let Some(code) = &setting.code => {
                let is_constant = self.task.value(name).source().as_ref() == Some(code);
                Some(if is_constant || !can_be_closure(name) { code.clone() } else { format!("{{ {code} }}") })
            }
            _ => (1..=self.attempts)
                .map(|number| kept(&self.task.at(number), name))
                .collect::<Option<_>>()
                .map(by_attempt),
        }
    }
}

fn can_be_closure(name: &str) -> bool {
    !matches!(name, "executor" | "pod")
}

/// How often the pipeline's own `errorStrategy` tries a task, if it has one.
fn own_attempts(task: &Task) -> Option<u32> {
    let retries = match task.value("maxRetries") {
        Value::Null => Some(1),
        value => value.whole().filter(|_| task.at(2).value("maxRetries") == value),
    };
    let most = *ATTEMPTS.end();
    let attempts = retries.map_or(most, |retries| retries.clamp(1, i64::from(most) - 1) as u32 + 1);
    match task.value("errorStrategy") {
        Value::Null => task.setting("maxRetries").map(|_| attempts),
        Value::Text(strategy)
            if strategy != "retry" && !matches!(task.setting("errorStrategy")?.value, Value::Closure(_)) =>
        {
            Some(1)
        }
        _ => Some(attempts),
    }
}

/// What the pipeline gives this attempt, as an expression.
fn kept(task: &Task, name: &str) -> Option<String> {
    let code = || Some(format!("({})", task.setting(name)?.code.as_ref()?));
    match Resource::SIZES.into_iter().find(|resource| resource.directive() == name) {
        Some(resource) => task.size(resource).source().or_else(code),
        None => code().or_else(|| task.value(name).source()),
    }
}

/// A directive that differs between attempts becomes a closure of one expression, which the strict parser allows. So
/// does one that holds the pipeline's own code, which is in brackets.
fn by_attempt(mut sources: Vec<String>) -> String {
    let last = sources.pop().unwrap_or_default();
    while sources.pop_if(|earlier| *earlier == last).is_some() {}
    let choices: String =
        (1..).zip(sources).map(|(number, it)| format!("task.attempt == {number} ? {it} : ")).collect();
    if choices.is_empty() && !last.starts_with('(') { last } else { format!("{{ {choices}{last} }}") }
}
