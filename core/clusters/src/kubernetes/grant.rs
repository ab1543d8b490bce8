//! The Pod as the rules would have it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options, Placement};
use allot_engine::render::{Settings, Target};
use allot_engine::rules::RuleSet;
use allot_model::gpu::number;
use allot_model::job::{Job, Request};
use serde_json::{Value, json};

use super::amounts::{CPU, MEMORY, MIB, Shares, amount, is_gpu, written};
use super::document::{self, gpu_resources, of_whole_pod, requested, scale};
use super::placing;

/// More than any rule allows: what a Pod can use of something that it does not limit. In cores, GiB or cards.
const UNLIMITED: f64 = 1e6;
const YEAR: f64 = 365.0 * 86_400.0;
/// The Pod's image is its own, and the webhook says itself what it leaves out.
const BESIDE_THE_POINT: [&str; 3] = ["no-image", "accelerator-unchecked", "exclusive-by-label"];

pub struct Grant {
    pub job: Rc<Job>,
    pub decision: Decision,
    /// Or why it is refused.
    pub pod: Result<Value, String>,
    pub warnings: Vec<String>,
}

pub fn grant(rules: &RuleSet, options: &Options, request: &Value, pod: &Value) -> Grant {
    let job = Rc::new(document::job(request, pod));
    let decision = rules.decide(&job, options);
    let mut warnings: Vec<String> = Vec::new();
    let pod = match decision.placement() {
        Some(placed) => Granting { rules, options, job: &job, placed }.apply(pod.clone(), &mut warnings),
        None => Err(reason(&decision)),
    };
    warnings.extend(
        decision.warnings.iter().filter(|it| !BESIDE_THE_POINT.contains(&&*it.code)).map(|it| it.message.clone()),
    );
    Grant { job, decision, pod, warnings }
}

fn reason(decision: &Decision) -> String {
    decision.reason().map(|reason| reason.message.clone()).unwrap_or_default()
}

struct Granting<'a> {
    rules: &'a RuleSet,
    options: &'a Options,
    job: &'a Rc<Job>,
    placed: &'a Placement,
}

type Part = fn(&mut Request) -> &mut Data;

impl Granting<'_> {
    fn apply(&self, mut pod: Value, warnings: &mut Vec<String>) -> Result<Value, String> {
        let namespace = self.job.params.get("namespace").and_then(Data::as_str);
        if let Some(queue) = self.placed.allotment.queue.as_deref().filter(|queue| Some(*queue) != namespace) {
            return Err(format!("the rules send this Pod to the namespace `{queue}`; create it there"));
        }
        let mut submission = self.placed.submission(self.job);
        submission.demand.queue = None;
        let rendered =
            submission.render(Target::Kubernetes, &Settings::default()).map_err(|why| format!("this Pod {why}"))?;
        warnings.extend(
            rendered.warnings.iter().filter(|it| !BESIDE_THE_POINT.contains(&&*it.code)).map(|it| it.message.clone()),
        );
        if self.placed.env.as_list().is_some_and(|env| !env.is_empty()) {
            warnings.push("the rules' `env` is not applied to Pods".into());
        }
        if self.placed.pools.as_ref().is_some_and(|pools| !pools.is_empty()) {
            warnings.push("pools count only this Pod; a ResourceQuota limits a namespace's total".into());
        }
        let wanted = serde_json::to_value(&rendered.data).unwrap_or_default();
        self.size(&mut pod, CPU, |it| &it.cores, |it| &mut it.cores)?;
        self.size(&mut pod, MEMORY, |it| &it.mem, |it| &mut it.mem)?;
        self.give_gpus(&mut pod, &wanted)?;
        self.limit_time(&mut pod)?;
        placing::add_solitude(&mut pod, &wanted);
        Ok(pod)
    }

    /// What the rules would allow at the same place, had the Pod asked for so much: `None` if all of it.
    fn most(&self, part: Part, asked: f64, given: impl Fn(&Placement) -> Option<f64>) -> Result<Option<f64>, String> {
        let mut job = Job::clone(self.job);
        *part(&mut job.request) = number(asked);
        let own = self.placed.candidates.iter().find(|id| **id == self.placed.destination).map(core::slice::from_ref);
        let decision =
            self.rules.decide_limits(&job.into(), self.options, Some(own.unwrap_or(&self.placed.candidates)));
        Ok(given(decision.placement().ok_or_else(|| reason(&decision))?).filter(|given| *given > 0.0 && *given < asked))
    }

    fn size(&self, pod: &mut Value, resource: &str, given: fn(&Placement) -> &Data, part: Part) -> Result<(), String> {
        let asked = requested(pod, resource);
        let amount = |size: f64| match resource {
            CPU => libm::ceil(size * 1000.0 - 1e-6) as u64,
            _ => (libm::ceil(size * 1024.0 - 1e-6) as u64).saturating_mul(MIB),
        };
        let is_as_asked = |size: &f64| asked.is_some_and(|asked| *size == asked as f64 / scale(resource));
        let changed = given(self.placed).as_f64().filter(|size| *size > 0.0 && !is_as_asked(size)).map(amount);
        let (mut shares, granted) = (Shares::of(pod, resource), changed.or(asked));
        let whole_limit = of_whole_pod(pod, "limits", resource);
        let is_whole = whole_limit.or(of_whole_pod(pod, "requests", resource)).is_some();
        let by_hand = |total| {
            format!(
                "the rules give this Pod {resource}: {}; ask for that in `spec.resources`",
                written(total, resource)
            )
        };
        match changed {
            Some(total) if is_whole => return Err(by_hand(total)),
            Some(total) => shares.request(total),
            None => {}
        }
        // A Pod can use all that its limits allow, whatever it requests.
        let usable = whole_limit.or(shares.limited());
        if usable.is_none() || usable > granted {
            let size = usable.map_or(UNLIMITED, |usable| usable as f64 / scale(resource));
            let most =
                match self.most(part, size, |placed| given(placed).as_f64()) {
                    Ok(most) => most.map(|most| amount(most).max(granted.unwrap_or(0))),
                    Err(why) => Some(granted.ok_or_else(|| {
                        format!("{why}\nit could use a whole node's {resource}, so say what it needs")
                    })?),
                };
            match most {
                Some(total) if is_whole => return Err(by_hand(total) + ", as its limit"),
                Some(total) if !shares.limit(total) => {
                    return Err(format!(
                        "the rules give this Pod {resource}: {}, which is too little to share among its containers",
                        written(total, resource)
                    ));
                }
                _ => {}
            }
        }
        shares.write(pod);
        Ok(())
    }

    fn give_gpus(&self, pod: &mut Value, wanted: &Value) -> Result<(), String> {
        if pod["spec"]["resourceClaims"].as_array().is_some_and(|claims| !claims.is_empty())
            && self.most(|it| &mut it.gpus, UNLIMITED, |placed| placed.gpus.as_f64().map(|gpus| gpus.max(1.0)))
                != Ok(None)
        {
            return Err("the rules limit this Pod's GPUs, and cannot count those of `resourceClaims`; ask for them in `resources`".into());
        }
        let limits = wanted["spec"]["containers"][0]["resources"]["limits"].as_object().into_iter().flatten();
        let chosen = limits
            .filter(|(name, _)| ![CPU, MEMORY].contains(&name.as_str()))
            .find_map(|(name, count)| Some((name, amount(count, name)?)));
        let (own, had, count) = (gpu_resources(pod), document::gpus(pod), chosen.map_or(0, |(_, count)| count));
        let need = self.placed.allotment.accelerator.as_ref().and_then(Data::as_map).unwrap_or_default();
        let asked = self.job.request.accelerator.as_map().unwrap_or_default();
        // A Pod that names a slice or a share keeps it, unless the rules say more of the card than it did.
        let is_kind_chosen = own.is_empty() || need.iter().any(|key| !asked.contains(key));
        if count == had && !is_kind_chosen {
            return Ok(());
        }
        let resource = match (chosen, &own[..]) {
            (None, _) => None,
            (Some((name, _)), _) if is_kind_chosen => Some(name),
            (_, [only]) => Some(only),
            _ => return Err(format!("the rules give this Pod {count} GPUs; ask for that many, of one kind")),
        };
        if let Some(odd) = resource.filter(|name| !is_gpu(name)) {
            return Err(format!("the rules choose the resource `{odd}`, which the webhook does not know for a GPU"));
        }
        let mut shares = resource.map(|name| Shares::of(pod, name));
        for other in own.iter().filter(|name| Some(*name) != resource) {
            let mut moved = Shares::of(pod, other);
            shares.iter_mut().for_each(|shares| shares.take_over(&moved));
            moved.request(0);
            moved.write(pod);
        }
        if let Some(mut shares) = shares {
            shares.request(count);
            shares.write(pod);
            placing::add_tolerations(pod, wanted);
            placing::add_node_affinity(pod, wanted);
        }
        Ok(())
    }

    fn limit_time(&self, pod: &mut Value) -> Result<(), String> {
        let seconds = |placed: &Placement| placed.allotment.walltime.map(|seconds| seconds as f64);
        let given = match seconds(self.placed) {
            Some(seconds) => Some(seconds),
            None => self
                .most(|it| &mut it.walltime, YEAR, seconds)
                .map_err(|why| format!("{why}\nit could run for ever, so give it `activeDeadlineSeconds`"))?,
        };
        if let Some(seconds) = given {
            pod["spec"]["activeDeadlineSeconds"] = json!((seconds as i32).max(1));
        }
        Ok(())
    }
}
