//! Asks the rules about one process: what each attempt gets, and what they would make of an amount that is not known.

use core::cell::OnceCell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{SourceFile, Warning};
use allot_engine::decide::{Options, Placement};
use allot_engine::rules::RuleSet;
use allot_model::job::{Job, Tool};

use super::asked::Asked;
use super::selectors::Call;
use super::task::{Amount, Resource};

/// More than any machine has, by [`Resource`]. The rules take at most 64 cards.
const BOUNDLESS: [f64; 4] = [1e6, 1e7, 6e8, 64.0];

#[derive(Clone)]
pub struct Decided {
    pub job: Rc<Job>,
    pub placement: Placement,
    pub warnings: Vec<Warning>,
}

impl Decided {
    pub fn amount(&self, resource: Resource) -> Option<f64> {
        match resource {
            Resource::Cpus => self.placement.cores.as_f64(),
            Resource::Memory => self.placement.mem.as_f64(),
            Resource::Time => self.placement.allotment.walltime.map(|seconds| seconds as f64),
            Resource::Gpus => self.placement.gpus.as_f64(),
        }
    }
}

/// Laid over the rules for a retry. As rules of the last entry, these come after the process's own.
const GROWTH_RULES: &str = "\
tools:
  (?:.*):
    rules:
      - if: job.get_param_values(app).get('grown_memory')
        mem: job.get_param_values(app)['grown_memory']
      - if: job.get_param_values(app).get('grown_time')
        walltime: job.get_param_values(app)['grown_time']
";

/// Where a retry's larger amount enters the decision.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    /// Every rule can still bound it there.
    Request,
    /// For an amount that the rules set whatever is asked for.
    LastRule,
}

pub type Growth = (Resource, Layer, f64);

/// What the rules make of any amount that a process may ask for.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Free,
    AtMost(f64),
    Fixed,
}

pub struct Sizer<'a> {
    rules: &'a RuleSet,
    options: &'a Options,
    with_growth: OnceCell<RuleSet>,
}

impl<'a> Sizer<'a> {
    pub fn new(rules: &'a RuleSet, options: &'a Options) -> Self {
        Self { rules, options, with_growth: OnceCell::new() }
    }

    pub fn decide(&self, call: &Call, attempt: u32, asked: &Asked, growth: &[Growth]) -> Result<Decided, String> {
        let labels = Data::list(call.labels.iter().cloned().map(Data::Str));
        let mut params = vec![("attempt", Data::Int(attempt.into())), ("labels", labels)];
        let (mut asked, mut rules) = (asked.clone(), self.rules);
        for &(resource, layer, amount) in growth {
            if layer == Layer::Request {
                asked = asked.with(resource, Amount::Of(amount));
            } else {
                params.push((
                    if resource == Resource::Time { "grown_time" } else { "grown_memory" },
                    Data::Float(amount),
                ));
                let files = || self.rules.sources().0.iter().cloned().chain([SourceFile::new("<retry>", GROWTH_RULES)]);
                rules = self.with_growth.get_or_init(|| RuleSet::load_leniently(files().collect()));
            }
        }
        let tool = Tool { id: call.name.clone(), ..Tool::default() };
        let job = Rc::new(Job { tool, params: Data::map(params), request: asked.request(), ..Job::default() });
        let decision = rules.decide(&job, self.options);
        let why_not = || decision.reason().map(|reason| reason.message.clone()).unwrap_or_default();
        let placement = decision.placement().ok_or_else(why_not)?.clone();
        let warnings = decision.warnings.iter().filter(|warning| warning.code != allot_model::gpu::UNCHECKED);
        Ok(Decided { job, placement, warnings: warnings.cloned().collect() })
    }

    /// Asks for less than was `given`, which no upper limit can hide, and for more, which no lower one can.
    pub fn layer(&self, call: &Call, asked: &Asked, resource: Resource, given: f64) -> Layer {
        let is_ignored = |factor: f64| {
            let tried = self.decide(call, 1, &asked.with(resource, Amount::Of(given * factor)), &[]);
            tried.is_ok_and(|tried| resource.is_same(tried.amount(resource), Some(given)))
        };
        if is_ignored(0.3) && is_ignored(3.0) { Layer::LastRule } else { Layer::Request }
    }

    /// Searches for the largest request that is placed. `given` is what the process gets when it asks for nothing.
    pub fn bound(&self, call: &Call, attempt: u32, asked: &Asked, resource: Resource, given: Option<f64>) -> Bound {
        let gets = |steps: u64| {
            let asked = asked.with(resource, Amount::Of(steps as f64 * resource.step()));
            self.decide(call, attempt, &asked, &[]).ok().map(|decided| decided.amount(resource).unwrap_or(0.0))
        };
        let boundless = BOUNDLESS[resource as usize];
        let (least, mut refused) = (u64::from(resource != Resource::Gpus), (boundless / resource.step()) as u64);
        let most = gets(refused).or_else(|| {
            let mut placed =
                if gets(least).is_some() { least } else { allot_model::gpu::round_up(given? / resource.step()) };
            while placed + 1 < refused {
                let middle = placed.midpoint(refused);
                *if gets(middle).is_some() { &mut placed } else { &mut refused } = middle;
            }
            gets(placed)
        });
        match most {
            Some(most) if gets(least) == Some(most) && resource.is_same(given, Some(most)) => Bound::Fixed,
            Some(most) if most < boundless / 2.0 => Bound::AtMost(most),
            _ => Bound::Free,
        }
    }
}
