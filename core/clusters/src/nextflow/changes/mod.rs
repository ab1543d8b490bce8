//! The directives that one attempt's decision changes, and no others.

mod options;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_engine::render::{Executor, Settings, Submission, Target};
use allot_model::gpu::{Accelerator, Container, warning};

use super::asked::{Asked, cluster_options, is_grid};
use super::groovy::{self, Evaluator, File, Scope, Statement, Value};
use super::meaning::Meaning;
use super::sizing::{Bound, Decided, Sizer};
use super::task::{Amount, Resource, Task};

#[derive(Default)]
pub struct Row {
    /// Source that holds code of the pipeline's is in brackets.
    pub sources: OrderedMap<&'static str, String>,
    pub warnings: Vec<Warning>,
    pub is_exclusive: bool,
    pub is_pod_only_marked: bool,
}

/// One attempt, and what the rules made of it.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub sizer: &'a Sizer<'a>,
    pub settings: &'a Settings,
    pub task: &'a Task<'a>,
    pub asked: &'a Asked,
    pub decided: &'a Decided,
    pub executor: Option<Executor>,
    /// It is the rules that put it on this executor.
    pub is_moved: bool,
    /// The engine that the pipeline's configs switch on.
    pub container: Option<Container>,
    /// For each amount that cannot be read.
    pub bounds: [Option<Bound>; 4],
}

struct Changes<'a> {
    attempt: Attempt<'a>,
    submission: Submission,
    /// The task with the changes so far. Its other directives may depend on them.
    changed: Task<'a>,
    /// The decision, as directives.
    rendered: Value,
    /// By [`Resource`]: whether the rules change it.
    is_resized: [bool; 4],
    row: Row,
}

impl Attempt<'_> {
    pub fn changes(self) -> Result<Row, String> {
        let submission = self.decided.placement.submission(&self.decided.job);
        let mut is_resized = Resource::ALL.map(|resource| match self.bounds[resource as usize] {
            Some(bound) => bound == Bound::Fixed,
            None => !resource.is_same(self.decided.amount(resource), self.asked.amount(resource).known()),
        });
        is_resized[Resource::Gpus as usize] |=
            self.bounds[Resource::Gpus as usize].is_none() && self.rules_name_cards(&submission);
        let row = Row { is_exclusive: submission.demand.exclusive, ..Row::default() };
        let mut changes =
            Changes { attempt: self, submission, changed: self.task.clone(), rendered: Value::Null, is_resized, row };
        changes.render()?;
        changes.sizes()?;
        changes.unread_amounts();
        changes.cards();
        changes.queue();
        changes.cluster_options();
        changes.container_options();
        changes.pod();
        Ok(changes.row)
    }

    fn rules_choose_card(&self, submission: &Submission) -> bool {
        let asked = Accelerator::read(&self.decided.job.request.accelerator).unwrap_or_default();
        asked.conditions() != submission.demand.accelerator.conditions()
    }

    /// Whether the rules have a say in the job's GPUs, though it gets as many as it asked for.
    fn rules_name_cards(&self, submission: &Submission) -> bool {
        let gives_unasked = |resource: Resource| {
            let unasked = self.asked.with(resource, Amount::Unset);
            let decided = self.sizer.decide(self.task.call, self.task.attempt, &unasked, &[]);
            decided.is_ok_and(|decided| decided.amount(resource) > Some(0.0))
        };
        let is_ignored =
            is_grid(self.executor) && cluster_options(self.task, self.executor).amount(Resource::Gpus) == Amount::Unset;
        submission.demand.wants_gpus()
            && (self.rules_choose_card(submission)
                || !submission.nodes.is_empty()
                || gives_unasked(Resource::Gpus)
                || self.is_moved && is_ignored && Resource::SIZES.into_iter().any(gives_unasked))
    }
}

impl Changes<'_> {
    fn warn(&mut self, code: &'static str, message: String) {
        self.row.warnings.push(warning(code, message));
    }

    fn write(&mut self, name: &'static str, value: Value) {
        match value.source() {
            Some(source) => {
                self.row.sources.insert(name, if value.is_known() { source } else { format!("({source})") });
                self.changed.set(name, value);
            }
            None => self.cannot_add_to(name),
        }
    }

    fn cannot_add_to(&mut self, name: &str) {
        let (own, decided) = (self.attempt.task.describe(name), self.rendered.get(name).source().unwrap_or_default());
        let message = format!(
            "{own} can be neither read nor repeated in another file, so it stays in force; change it there to agree with the rules' {decided}"
        );
        self.warn("directive-not-changed", message);
    }

    fn gets_cards(&self) -> bool {
        self.is_resized[Resource::Gpus as usize] && self.submission.demand.wants_gpus()
    }

    fn render(&mut self) -> Result<(), String> {
        let Attempt { decided, settings, executor, container, .. } = self.attempt;
        let mut placement = decided.placement.clone();
        if !self.gets_cards() {
            placement.gpus = Data::Null;
        }
        let container = settings.over(&self.submission.settings).container.or(container);
        let settings = Settings { executor, container, ..settings.clone() };
        let rendered =
            placement.render(&decided.job, Target::Nextflow, &settings).map_err(|why| format!("it {why}"))?;
        let has_devices = self.own_container_options().last(Meaning::Devices).is_some();
        let is_news = |it: &Warning| !(has_devices && it.code == "container-without-gpu");
        self.row.warnings.extend(rendered.warnings.into_iter().filter(is_news));
        for (name, source) in rendered.data.as_map().unwrap_or_default() {
            self.rendered.set(core::slice::from_ref(name), constant(source.as_str().unwrap_or_default()));
        }
        Ok(())
    }

    fn sizes(&mut self) -> Result<(), String> {
        let Attempt { task, decided, executor, .. } = self.attempt;
        let options = cluster_options(task, executor);
        // An executor with no word for `exclusive` is asked for all of a node's cores.
        let cpus = self.rendered.get("cpus").number().filter(|_| self.submission.demand.exclusive);
        let all_cpus = cpus.filter(|cpus| Some(*cpus) > decided.amount(Resource::Cpus).map(libm::ceil));
        self.is_resized[Resource::Cpus as usize] |= all_cpus.is_some();
        for resource in Resource::ALL.into_iter().filter(|it| self.is_resized[*it as usize]) {
            let asked = self.attempt.asked.amount(resource);
            let is_overruled = asked != Amount::Unset && !resource.is_same(decided.amount(resource), asked.known());
            let is_gpus = resource == Resource::Gpus;
            let is_overruled = is_overruled || is_gpus && self.attempt.rules_choose_card(&self.submission);
            let is_tied = match resource {
                Resource::Gpus => options.is_compound(resource),
                _ => resource == Resource::Cpus && options.last(Meaning::Tied).is_some(),
            };
            let is_several = options.multiple(resource) != Some(1.0);
            if is_overruled && (is_several || is_tied) {
                let what = if is_several {
                    "several tasks or nodes"
                } else {
                    "GPUs of several types, or by the task or socket"
                };
                return Err(format!(
                    "{} asks for {what}, so the rules cannot change its `{}`; ask there for what they allow",
                    task.describe("clusterOptions"),
                    resource.directive()
                ));
            }
        }
        for resource in Resource::SIZES {
            if self.is_resized[resource as usize] {
                let mut amount =
                    all_cpus.filter(|_| resource == Resource::Cpus).or(decided.amount(resource)).unwrap_or(0.0);
                if let Some((limit, setting)) = task.limit(resource).filter(|(limit, _)| *limit < amount) {
                    let shown = resource.value(limit).source().unwrap_or_default();
                    self.warn(
                        "size-limited-by-pipeline",
                        format!(
                            "{setting} holds its `{}` at {shown}, which is less than the rules give it",
                            resource.directive()
                        ),
                    );
                    amount = limit;
                }
                if !task.value("resourceLimits").get(resource.directive()).is_known() {
                    self.warn(
                        "directive-not-read",
                        format!(
                            "{} cannot be read, and may lower what the rules give it",
                            task.describe("resourceLimits")
                        ),
                    );
                }
                self.write(resource.directive(), resource.value(amount));
            }
        }
        Ok(())
    }

    /// A size such as `{ 4.GB * task.cpus }` would follow another that changed, and leave what was decided.
    fn pin_sizes(&mut self) {
        for resource in Resource::SIZES.into_iter().cycle().take(Resource::SIZES.len().pow(2)) {
            let (name, before) = (resource.directive(), self.attempt.task.size(resource));
            if !self.row.sources.contains_key(name) && before.is_known() && self.changed.size(resource) != before {
                self.write(name, before);
            }
        }
    }

    /// Each stays in force, under the rules' ceiling if they have one.
    fn unread_amounts(&mut self) {
        let Attempt { task, executor, bounds, .. } = self.attempt;
        let (options, own_limits) = (cluster_options(task, executor), task.value("resourceLimits"));
        let mut limits = own_limits.clone();
        for resource in Resource::ALL {
            let (name, Some(bound @ (Bound::Free | Bound::AtMost(_)))) =
                (resource.directive(), bounds[resource as usize])
            else {
                continue;
            };
            let is_in_options = options.amount(resource) == Amount::Unread
                || options.multiple(resource).is_none()
                || options.is_compound(resource)
                || resource == Resource::Memory && options.last(Meaning::MemoryPerCpu).is_some();
            let mut message = match is_in_options {
                true => format!("the `{name}` that {} asks for cannot be read", task.describe("clusterOptions")),
                false => format!("{} cannot be read before the run", task.describe(name)),
            };
            if let Bound::AtMost(most) = bound {
                let ceiling = resource.value(libm::floor(most / resource.step()).max(1.0) * resource.step());
                let shown = ceiling.source().unwrap_or_default();
                let is_zero = options.last(Meaning::Amount(resource)).is_some_and(|it| options.at(&it.value) == "0");
                if is_zero && executor == Some(Executor::Slurm) && options.multiple(resource) == Some(1.0) {
                    // `--mem=0` is all of a node's, and `--time=0` has no end.
                    self.is_resized[resource as usize] = true;
                    self.write(name, ceiling);
                    self.warn("directive-not-read", format!("{message}, so it gets the rules' limit of {shown}"));
                    continue;
                }
                message += ", so it stays in force";
                if is_in_options || resource == Resource::Gpus || own_limits.source().is_none() {
                    message += &format!(", even beyond the rules' limit of {shown}");
                } else {
                    message += ", within the rules' limit";
                    if resource.amount(&limits.get(name)).known().is_none_or(|own| most < own) {
                        limits.set(&[name.into()], ceiling);
                    }
                }
            } else {
                message += ", so it stays in force and the rules do not see it";
            }
            self.warn("directive-not-read", message);
        }
        if limits != own_limits {
            self.write("resourceLimits", limits);
        }
    }

    fn cards(&mut self) {
        let Attempt { task, executor, asked, .. } = self.attempt;
        if self.is_resized[Resource::Gpus as usize] {
            let (own, decided) = (task.value("accelerator"), self.rendered.get("accelerator"));
            let is_same_count = Resource::Gpus.amount(&own) == Resource::Gpus.amount(&decided);
            if own != decided && !(is_same_count && is_grid(executor)) {
                self.write("accelerator", decided);
            }
            if self.rendered.get("machineType") != Value::Null {
                self.write("machineType", self.rendered.get("machineType"));
            }
        } else if is_grid(executor) && asked.amount(Resource::Gpus).known() > Some(0.0) {
            let options = cluster_options(task, executor);
            let has_cards = options.amount(Resource::Gpus) != Amount::Unset || options.is_compound(Resource::Gpus);
            if !has_cards && options.text.gaps.is_empty() {
                let message = format!(
                    "this executor ignores {}, so the job gets no card; give it `gpus` in the rules",
                    task.describe("accelerator")
                );
                self.warn("accelerator-ignored", message);
            }
        }
        self.pin_sizes();
    }

    /// The pipeline's queue stays, unless the rules name one or know that its nodes cannot hold the job.
    fn queue(&mut self) {
        let decided = self.rendered.get("queue");
        let options = cluster_options(&self.changed, self.attempt.executor);
        let by_option = options.last(Meaning::Queue).map(|found| Value::text(options.at(&found.value)));
        let own = by_option.unwrap_or_else(|| self.changed.value("queue"));
        let cannot_hold = own.as_text().is_some_and(|own| {
            let mut its_nodes = self.submission.nodes.iter().filter(|verdict| verdict.node.is_in(own)).peekable();
            its_nodes.peek().is_some() && its_nodes.all(|verdict| verdict.holding.is_none())
        });
        let is_in_params =
            decided.as_text().is_some_and(|queue| self.attempt.decided.placement.params.to_string().contains(queue));
        let is_named = self.submission.demand.queue.is_some() || is_in_params;
        if decided != Value::Null && decided != own && (is_named || own == Value::Null || cannot_hold) {
            self.write("queue", decided);
        }
    }

    fn pod(&mut self) {
        let Value::List(ours) = self.rendered.get("pod") else { return };
        self.row.is_pod_only_marked = ours.len() == 1;
        let source = Value::List(ours).source().unwrap_or_default();
        match self.attempt.task.setting("pod").map(|own| own.value.source().or(own.code.clone())) {
            None => drop(self.row.sources.insert("pod", source)),
            Some(Some(own)) => drop(self.row.sources.insert("pod", format!("[{own}, {source}].flatten()"))),
            Some(None) if self.row.is_pod_only_marked => {}
            Some(None) => self.cannot_add_to("pod"),
        }
    }
}

/// The value of source that was rendered.
fn constant(source: &str) -> Value {
    let statements = groovy::tokens(&File::new("", source)).map(|tokens| groovy::statements(&tokens));
    let Ok([Statement::Value(code)]) = statements.as_deref() else { return Value::Unknown };
    Evaluator::new(&Value::Null, &Scope::default(), None).value(code, &Scope::default())
}
