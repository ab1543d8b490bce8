//! The steps of a decision that allot's own keys add: what the job needs of a machine, which nodes hold it, and how to
//! tell the scheduler.

use core::cell::Cell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::ops;
use allot_lang::value::{Class, Object, Outcome, Predefined, Raised, Runtime, Value, exceptions};
use allot_model::gpu::{self, Accelerator, Demand, Invalid, Launch, NodeVerdict, Step};
use allot_model::job::Request;

use super::allotment::Allotment;
use super::decider::Decider;
use super::decision::{Placement, Reason, Verdict};
use super::size::Sizes;
use super::stop::{Flow, Stop};
use crate::render::{Settings, Submission};
use crate::rules::acceptance::Objection;
use crate::rules::machine::{self, Source};
use crate::rules::{Entity, Field, Form, Kind, Origin, Resource, RuleSet, Setting, Table};

/// usegalaxy.eu's context variables, which count as `models` and `exclude_models` at a destination with `nodes`.
pub const MODEL_VARIABLES: [&str; 2] = ["include_gpu_models", "exclude_gpu_models"];

type Judged = (Vec<NodeVerdict>, Option<Objection>);

/// The machine keys of one entity, evaluated.
#[derive(Clone, Default)]
pub(super) struct Needs {
    accelerator: Option<Accelerator>,
    walltime: Option<u64>,
    max_walltime: Option<u64>,
    exclusive: Option<bool>,
    queue: Option<Str>,
}

impl Needs {
    /// `values` has one item for each setting of `table`; null is as good as absent.
    fn read(table: &Table, values: Vec<Data>) -> Result<Self, Invalid> {
        let (mut needs, mut accelerator) = (Self::default(), Vec::new());
        for ((name, _), value) in table.entries().iter().zip(values).filter(|(_, value)| *value != Data::Null) {
            let wrong = |what: &str| Invalid::expected(name, what, &value).at(name);
            match &**name {
                "walltime" => needs.walltime = Some(machine::seconds(&value).ok_or_else(|| wrong(machine::A_TIME))?),
                "max_walltime" => {
                    needs.max_walltime = Some(machine::seconds(&value).ok_or_else(|| wrong(machine::A_TIME))?)
                }
                "exclusive" => needs.exclusive = Some(value == Data::Bool(true)),
                "queue" => needs.queue = Some(value.as_str().ok_or_else(|| wrong("a name"))?.into()),
                other => accelerator.extend(other.strip_prefix("accelerator.").map(|part| (part, value.clone()))),
            }
        }
        needs.accelerator =
            (!accelerator.is_empty()).then(|| Accelerator::read(&Data::map(accelerator))).transpose()?;
        Ok(needs)
    }

    /// As with the other clamps, one of 0 does nothing, nor does one on a time that is unset. A time of 0 is endless.
    fn clamped(&self, walltime: Option<u64>) -> Option<u64> {
        let Some(most) = self.max_walltime.filter(|most| *most > 0) else { return walltime };
        walltime.map(|seconds| if seconds == 0 { most } else { seconds.min(most) })
    }

    /// The demand with these needs over its own.
    fn over(&self, demand: Demand) -> Demand {
        Demand {
            accelerator: self
                .accelerator
                .as_ref()
                .map(|own| own.over(&demand.accelerator))
                .unwrap_or(demand.accelerator),
            walltime: self.clamped(self.walltime.or(demand.walltime)),
            exclusive: self.exclusive.unwrap_or(demand.exclusive),
            queue: self.queue.clone().or(demand.queue).filter(|queue| !queue.is_empty()),
            ..demand
        }
    }
}

/// Lays the submitter's machine keys over what the tool provides.
pub(super) fn add_request(entity: &mut Entity, request: &Request, rules: &RuleSet) -> Flow<()> {
    // `exclusive` has no bound beside it, so the default entry's word on it is the site's limit.
    let is_open = || rules.default_entry(Kind::Tool).is_none_or(|it| it.entity.machine.get("exclusive").is_none());
    let exclusive = request.cluster.as_ref().filter(|_| is_open()).map_or(&Data::Null, |cluster| &cluster.exclusive);
    for (key, data) in
        [("walltime", &request.walltime), ("accelerator", &request.accelerator), ("exclusive", exclusive)]
    {
        machine::set(entity, key, data, Source::Plain(Origin::Request)).map_err(|invalid| {
            let reason = Reason::new(format!("the job's `request.{key}`: {invalid}"));
            Verdict::Error(Reason { error: Some("InvalidJob".into()), ..reason })
        })?;
    }
    Ok(())
}

/// Blames the setting that `invalid` is about.
#[cold]
fn stop(invalid: &Invalid, table: &Table) -> Stop {
    let key = if let Some(Step::ValueOf(key)) = invalid.path.first() { key.as_str() } else { "nodes" };
    let setting = table.entries().iter().find(|(name, _)| name.rsplit('.').next() == Some(key));
    Stop::at(Raised::value_error(invalid.to_string()), setting.and_then(|(_, it)| it.span()).unwrap_or_default())
}

impl Decider<'_> {
    /// Evaluates the machine keys, after the sizes, which they may use.
    fn needs(&mut self, entity: &Entity) -> Flow<Needs> {
        let mut values = Vec::new();
        for (name, setting) in entity.machine.entries() {
            values.push(match &setting.form {
                Form::Code(code) if &**name == "exclusive" => {
                    let value = self.run(code)?;
                    Data::Bool(ops::truth(&mut self.runtime, &value)?)
                }
                form => self.data_of(form)?,
            });
        }
        self.record(|trace| {
            let evaluated = entity.machine.entries().iter().zip(&values);
            let needs = evaluated.filter(|((name, _), _)| &**name != "nodes" && !name.starts_with("render."));
            trace.needs =
                needs.map(|((name, setting), value)| (name.clone(), setting.clone(), value.clone())).collect();
        });
        let needs = Needs::read(&entity.machine, values).map_err(|invalid| stop(&invalid, &entity.machine))?;
        let walltime = needs.clamped(needs.walltime);
        self.record(|trace| trace.clamped_walltime = walltime.filter(|_| walltime != needs.walltime));
        let results = [
            (Predefined::Walltime, walltime.map(|seconds| gpu::number(seconds as f64))),
            (Predefined::Exclusive, needs.exclusive.map(Data::Bool)),
            (Predefined::Queue, needs.queue.clone().map(Data::Str)),
            (Predefined::Accelerator, needs.accelerator.as_ref().map(Accelerator::to_data)),
        ];
        for (variable, data) in results {
            if let Some(data) = data.filter(|_| !self.is_in_context(entity, variable.name())) {
                self.runtime.share_data(variable, data);
            }
        }
        Ok(needs)
    }

    /// Rule sets that are older than these keys have variables of the same names, and keep them.
    fn is_in_context(&self, entity: &Entity, name: &str) -> bool {
        entity.context.get(name).or(self.rules.globals().context.get(name)).is_some()
    }

    fn demand(&mut self, entity: &Entity, sizes: &Sizes, needs: &Needs) -> Flow<Demand> {
        let mut amount = |field| {
            let data = self.amount(entity, sizes, field)?;
            Flow::Ok(if let Data::Bool(flag) = data { Some(u8::from(flag).into()) } else { data.as_f64() })
        };
        let (cores, mem, gpus) = (amount(Field::Cores)?, amount(Field::Mem)?, amount(Field::Gpus)?.unwrap_or(0.0));
        Ok(needs.over(Demand { cores, mem, gpus, ..Demand::default() }))
    }

    /// Works out what destinations are matched against, unless nothing would read it.
    #[inline]
    pub(super) fn note_demand(&mut self, job: &Entity, sizes: &Sizes) -> Flow<()> {
        if job.machine.is_set() || self.rules.machines().has_nodes() {
            let needs = self.needs(job)?;
            self.demand = Some(Box::new(self.demand(job, sizes, &needs)?));
        }
        Ok(())
    }

    /// The job without its GPUs, if they are `optional`.
    pub(super) fn without_optional_gpus(&mut self, job: &Entity) -> Option<Rc<Entity>> {
        let demand =
            self.demand.as_ref().filter(|demand| demand.wants_gpus() && demand.accelerator.optional == Some(true))?;
        let message =
            format!("no destination has {}, which is `optional`, so the job gets none", demand.describe_gpus());
        self.runtime.warn("optional-gpu-dropped", message);
        let origin = job.machine.get("accelerator.optional").map_or(Origin::Implied, |setting| setting.origin);
        let mut job = job.clone();
        (job[Field::Gpus], job[Field::MinGpus]) = (Some(Setting::fixed(Data::Int(0), origin)), None);
        Some(Rc::new(job))
    }

    /// What a destination's node types make of the job, and its objection if none holds it. The destination's own plain
    /// values and bounds count here; its code has not run yet, so the job is judged again once it has.
    #[inline(always)]
    pub(super) fn judge_nodes(&mut self, destination: &Entity, job: &Entity) -> Flow<Judged> {
        if self.demand.is_none() { Ok((Vec::new(), None)) } else { self.judge_demand(destination, job) }
    }

    fn judge_demand(&mut self, destination: &Entity, job: &Entity) -> Flow<Judged> {
        let Some(demand) = self.demand.as_deref() else { return Ok((Vec::new(), None)) };
        let table = &destination.machine;
        let Some(nodes) = self.rules.machines().nodes_of(destination) else { return Ok((Vec::new(), None)) };
        let nodes = nodes.map_err(|invalid| stop(&invalid, table))?;
        let values = table.entries().iter().map(|(_, setting)| setting.form.fixed().cloned().unwrap_or_default());
        let own = Needs::read(table, values.collect()).map_err(|invalid| stop(&invalid, table))?;
        let [cores, mem, gpus] = &Resource::ALL;
        let mut demand = own.over(Demand {
            cores: bounded(destination, cores, demand.cores),
            mem: bounded(destination, mem, demand.mem),
            gpus: bounded(destination, gpus, Some(demand.gpus).filter(|_| job[Field::Gpus].is_some())).unwrap_or(0.0),
            ..demand.clone()
        });
        self.add_context_models(&mut demand.accelerator, &destination.context.over(&job.context))?;
        let verdicts = self.judge(&demand, &nodes)?;
        let span = table.get("nodes").and_then(|setting| setting.span());
        let objection = gpu::shortfall(&demand, &verdicts).map(|message| Objection::Nodes { message, span });
        Ok((verdicts, objection))
    }

    fn judge(&mut self, demand: &Demand, nodes: &[Rc<gpu::Node>]) -> Flow<Vec<NodeVerdict>> {
        let names = demand.accelerator.models().len() + demand.accelerator.exclude_models().len();
        self.runtime.step(nodes.len().saturating_mul(1 + 10 * names))?;
        let smallest =
            || Demand { cores: None, mem: None, walltime: None, gpus: demand.gpus.min(1.0), ..demand.clone() };
        let smallest = self.ignores_node_sizes.then(smallest);
        Ok(gpu::judge(smallest.as_ref().unwrap_or(demand), nodes, &self.rules.machines().catalogue))
    }

    fn add_context_models(&mut self, need: &mut Accelerator, context: &Table) -> Flow<()> {
        let [included, excluded] = MODEL_VARIABLES.map(|name| {
            let Some(setting) = context.get(name) else { return Ok(Vec::new()) };
            let data = ops::to_data(&mut self.runtime, &setting.value)?;
            gpu::names(&data)
                .filter(|names| names.len() <= allot_base::limits::HARDWARE_ITEMS)
                .or((data == Data::Null).then(Vec::new))
                .ok_or_else(|| {
                    let raised =
                        Raised::value_error(Invalid::expected(name, "a list of GPU models", &data).to_string());
                    Stop::at(raised, setting.span().unwrap_or_default())
                })
        });
        let (included, excluded) = (included?, excluded?);
        if need.models().is_empty() {
            need.models = Some(included).filter(|names| !names.is_empty()).or(need.models.take());
        } else if !included.is_empty() && included != need.models() {
            let message = "the job has both `accelerator.models` and `include_gpu_models`, and only the first counts";
            self.runtime.warn("models-given-twice", message.into());
        }
        if !excluded.is_empty() {
            need.exclude_models = Some(gpu::distinct(need.exclude_models().iter().cloned().chain(excluded)));
        }
        Ok(())
    }

    /// Settles the machine keys at one destination, and offers its templates `render`.
    #[inline]
    pub(super) fn allot(&mut self, entity: &Entity, sizes: &Sizes) -> Flow<Option<Box<Allotted>>> {
        if entity.machine.is_set() || self.rules.machines().mentions_render {
            return self.allot_in_full(entity, sizes).map(Some);
        }
        Ok(None)
    }

    fn allot_in_full(&mut self, entity: &Entity, sizes: &Sizes) -> Flow<Box<Allotted>> {
        let (machines, table) = (self.rules.machines(), &entity.machine);
        let needs = self.needs(entity)?;
        let mut demand = self.demand(entity, sizes, &needs)?;
        let nodes = machines.nodes_of(entity).transpose().map_err(|invalid| stop(&invalid, table))?;
        let mut verdicts = Vec::new();
        if let Some(nodes) = &nodes {
            self.add_context_models(&mut demand.accelerator, &entity.context)?;
            verdicts = self.judge(&demand, nodes)?;
            if let Some(message) = gpu::shortfall(&demand, &verdicts) {
                return Err(Raised::new(&exceptions::TRY_NEXT_OR_FAIL, message).into());
            }
        }
        let written = machine::gather(table, "render");
        let settings = written.as_ref().map(Settings::read).transpose();
        let is_dropped = demand.accelerator.optional == Some(true) && !demand.wants_gpus();
        let mut allotment = Allotment {
            walltime: demand.walltime,
            accelerator: (demand.accelerator != Accelerator::default() && !is_dropped)
                .then(|| demand.accelerator.to_data()),
            exclusive: needs.exclusive,
            queue: demand.queue.clone(),
            fit: nodes.map(|_| verdicts.iter().filter_map(NodeVerdict::fit).collect()),
            submission: None,
        };
        let submission = Rc::new(Submission {
            runner: entity.text(Field::Runner).map(Str::from),
            demand,
            nodes: verdicts,
            settings: settings.map_err(|invalid| stop(&invalid, table))?.unwrap_or_default(),
            slurm_version: written.and_then(|data| Settings::slurm_version(&data).ok()?),
            catalogue: machines.catalogue.clone(),
            ..Submission::default()
        });
        allotment.submission = Some(submission.clone());
        let render = Rc::new(Render { submission, has_chosen_card: Cell::new(false) });
        if machines.mentions_render && !self.is_in_context(entity, "render") {
            let value = self.runtime.shared_object(render.clone())?;
            self.runtime.set_variable(Predefined::Render, value);
        }
        Ok(Box::new(Allotted { allotment, render }))
    }

    /// Adds the machine keys to the finished placement, and warns of what is likely to go wrong with it.
    pub(super) fn complete(&mut self, placement: &mut Placement, allotted: Allotted, entity: &Entity) {
        let Submission { demand, nodes, .. } = &*allotted.render.submission;
        placement.allotment = allotted.allotment;
        if !entity.machine.is_set() {
            return;
        }
        let is_gpu_job = !demand.wants_gpus() && self.describes_gpu(entity, demand);
        let launch = Launch::read(&placement.params, &placement.env);
        let is_unchecked = placement.allotment.fit.is_none() && !allotted.render.has_chosen_card.get();
        let unchecked = (is_unchecked && demand.wants_gpus() && demand.accelerator.is_choosy()).then(|| {
            let message = format!(
                "the job needs {}, but `{}` lists no `nodes` to check that against",
                demand.describe_gpus(),
                placement.destination
            );
            gpu::warning(gpu::UNCHECKED, message)
        });
        self.runtime.warnings.extend(gpu::warnings(demand, nodes, &launch, is_gpu_job).into_iter().chain(unchecked));
    }

    /// Whether the tool or its submitter says what card it needs. What a role, a destination or the default entry says
    /// holds for every job, with GPUs or without.
    fn describes_gpu(&self, entity: &Entity, demand: &Demand) -> bool {
        let default = self.rules.default_entry(Kind::Tool).map(|entry| &entry.key);
        let is_the_tools = |setting: &Rc<Setting>| {
            let definition =
                setting.span().and_then(|span| self.rules.written_in(span)).map(|(definition, _)| definition);
            definition.is_none_or(|definition| definition.entity.kind == Kind::Tool && Some(&definition.key) != default)
        };
        let from_context = MODEL_VARIABLES.iter().filter_map(|name| entity.context.get(name));
        let mut settings =
            machine::parts(&entity.machine, "accelerator").map(|(_, setting)| setting).chain(from_context);
        demand.accelerator.optional != Some(true) && demand.accelerator.is_choosy() && settings.any(is_the_tools)
    }
}

/// The amount as the destination's plain numbers would leave it.
fn bounded(destination: &Entity, resource: &Resource, asked: Option<f64>) -> Option<f64> {
    let amount = destination.number(resource.amount).or(asked)?;
    let bound = |field| destination.number(field).filter(|bound| *bound != 0.0);
    let amount = bound(resource.min).map_or(amount, |least| amount.max(least));
    Some(bound(resource.max).map_or(amount, |most| amount.min(most)))
}

pub(super) struct Allotted {
    allotment: Allotment,
    render: Rc<Render>,
}

/// The variable `render`: the job in each scheduler's own words.
struct Render {
    submission: Rc<Submission>,
    /// Whether a template has passed the job's choice of card on to a scheduler.
    has_chosen_card: Cell<bool>,
}

static RENDER: Class = Class::new("allot", "Render");

impl Object for Render {
    fn class(&self) -> &'static Class {
        &RENDER
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        let (text, warnings) = match self.submission.fragment(name)? {
            Ok(fragment) => fragment,
            Err(refusal) => {
                return Some(Err(Raised::new(&exceptions::JOB_MAPPING_EXCEPTION, format!("this job {refusal}"))));
            }
        };
        self.has_chosen_card.set(self.has_chosen_card.get() || !matches!(name, "docker" | "apptainer"));
        for warning in warnings {
            if !runtime.warnings.contains(&warning) {
                runtime.warnings.push(warning);
            }
        }
        let cost = self.submission.nodes.len().saturating_add(10).saturating_pow(2);
        Some(runtime.step(cost).and_then(|()| runtime.allocate(text.len())).map(|()| Value::Str(text.into())))
    }

    fn attributes(&self) -> &'static [&'static str] {
        &Submission::FRAGMENTS
    }
}
