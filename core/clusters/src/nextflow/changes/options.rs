//! Brings the pipeline's `clusterOptions` and `containerOptions` into line with a decision.

use allot_base::prelude::*;
use allot_engine::render::Executor;

use super::{Attempt, Changes};
use crate::nextflow::asked::{cluster_options, is_grid};
use crate::nextflow::groovy::{Gapped, Value};
use crate::nextflow::meaning::Meaning;
use crate::nextflow::options::Options;
use crate::nextflow::sizing::Bound;
use crate::nextflow::task::{Amount, Resource};

impl Changes<'_> {
    pub(super) fn cluster_options(&mut self) {
        let Attempt { task, executor, decided, .. } = self.attempt;
        if !is_grid(executor) {
            return;
        }
        let (before, own) = (cluster_options(task, executor), cluster_options(&self.changed, executor));
        let (mut kept, mut added) = (own.clone(), Options::new(&self.rendered.get("clusterOptions"), None, executor));
        for resource in Resource::SIZES {
            let is_resized = self.is_resized[resource as usize];
            let wanted =
                if is_resized { resource.amount(&self.changed.size(resource)) } else { before.amount(resource) };
            match wanted {
                _ if kept.amount(resource) == wanted || kept.amount(resource) == Amount::Unset => {}
                _ if is_resized && executor == Some(Executor::Slurm) => kept.remove(Meaning::Amount(resource)),
                Amount::Of(amount) => kept.resize(resource, amount),
                _ => {}
            }
        }
        let [new_cpus, new_memory, _, new_cards] = self.is_resized;
        if kept.last(Meaning::MemoryPerCpu).is_some() && (new_cpus || new_memory) {
            kept.remove(Meaning::MemoryPerCpu);
            if let Some(total) = decided.amount(Resource::Memory).filter(|_| !new_memory) {
                self.write("memory", Resource::Memory.value(total));
            }
        }
        for resource in [Resource::Cpus, Resource::Memory] {
            let is_resized = self.is_resized[resource as usize];
            let would_follow = new_cards && kept.multiple(resource) == Some(1.0) && self.changes_count_of_cards();
            if kept.last(Meaning::Derived(resource)).is_some() && (is_resized || would_follow) {
                kept.remove(Meaning::Derived(resource));
                if let Some(total) = decided.amount(resource).filter(|_| !is_resized) {
                    kept.remove(Meaning::Amount(resource));
                    self.write(resource.directive(), resource.value(total));
                }
            }
        }
        if self.row.sources.contains_key("queue") {
            kept.remove(Meaning::Queue);
        }
        if new_cards {
            self.merge_cards(&mut kept, &mut added);
        }
        match (decided.placement.allotment.exclusive, kept.last(Meaning::Exclusive)) {
            (Some(false), _) => kept.remove(Meaning::Exclusive),
            (Some(true), Some(_)) => added.remove(Meaning::Exclusive),
            (None, Some(_)) if self.is_held(Resource::Cpus) || self.is_held(Resource::Gpus) => {
                let message = format!(
                    "{} takes a whole node, whatever the rules give it; `exclusive: false` would end that",
                    task.describe("clusterOptions")
                );
                self.warn("option-clash", message);
            }
            _ => {}
        }
        for found in kept.found() {
            let option = kept.at(&found.whole).trim_matches([',', ':']);
            let clash = match found.meaning {
                Meaning::Unclear(it) if before.text.text.contains(option) && self.is_held(it) => {
                    "stays in force, and may go against what the rules give it"
                }
                Meaning::Single(_) if added.last(found.meaning).is_some() => {
                    "gives way to the rules' own, as Slurm takes only one"
                }
                _ => continue,
            };
            self.warn("option-clash", format!("`{option}` in {} {clash}", task.describe("clusterOptions")));
        }
        self.write_options("clusterOptions", &own, kept, added);
    }

    /// Whether the rules change this resource, or have a ceiling for it.
    fn is_held(&self, resource: Resource) -> bool {
        let Attempt { sizer, task, asked, decided, .. } = self.attempt;
        self.is_resized[resource as usize]
            || sizer.bound(task.call, task.attempt, asked, resource, decided.amount(resource)) != Bound::Free
    }

    fn changes_count_of_cards(&self) -> bool {
        let Attempt { asked, decided, .. } = self.attempt;
        !Resource::Gpus.is_same(decided.amount(Resource::Gpus), asked.amount(Resource::Gpus).known())
    }

    /// The pipeline's own way of asking for cards is kept where only the count changes.
    fn merge_cards(&self, kept: &mut Options, added: &mut Options) {
        let (cards, count) = (Meaning::Amount(Resource::Gpus), self.submission.demand.gpus);
        let is_count_enough = count >= 1.0 && !self.attempt.rules_choose_card(&self.submission);
        let is_compound = kept.is_compound(Resource::Gpus);
        if (kept.last(cards).is_some() || is_compound && !self.changes_count_of_cards()) && is_count_enough {
            if !is_compound
                && kept.amount(Resource::Gpus) != Amount::Of(count)
                && kept.multiple(Resource::Gpus) == Some(1.0)
            {
                kept.resize(Resource::Gpus, count);
            }
            [cards, Meaning::Nodes, Meaning::Amount(Resource::Cpus), Meaning::Amount(Resource::Memory)]
                .into_iter()
                .for_each(|it| added.remove(it));
            return;
        }
        kept.remove(cards);
        kept.remove(Meaning::Unclear(Resource::Gpus));
        // Slurm takes one `--gres`, and PBS one `select`, so the cards join the pipeline's.
        let gres = Meaning::Single("--gres");
        if let (Some(own), Some(ours)) = (kept.last(gres), added.last(gres)) {
            kept.text.replace(own.value.start..own.value.start, &format!("{},", added.at(&ours.value)));
            added.remove(gres);
        } else if let (Some(own), Some(ours), Some(Executor::Pbs | Executor::Pbspro)) =
            (kept.last(Meaning::Nodes), added.last(cards), self.attempt.executor)
        {
            kept.text.replace(own.value.end..own.value.end, added.at(&ours.whole));
            [cards, Meaning::Amount(Resource::Cpus), Meaning::Amount(Resource::Memory), Meaning::Nodes]
                .into_iter()
                .for_each(|it| added.remove(it));
        }
    }

    pub(super) fn own_container_options(&self) -> Options {
        let code = self.changed.setting("containerOptions").and_then(|setting| setting.code.clone());
        Options::new(&self.changed.value("containerOptions"), code, None)
    }

    pub(super) fn container_options(&mut self) {
        let (own, added) =
            (self.own_container_options(), Options::new(&self.rendered.get("containerOptions"), None, None));
        let loses_cards = self.is_resized[Resource::Gpus as usize] && !self.gets_cards();
        let is_there = own.last(Meaning::Devices).is_some_and(|found| own.at(&found.whole) == added.text.text);
        if loses_cards || !added.text.text.is_empty() && !is_there {
            let mut kept = own.clone();
            kept.remove(Meaning::Devices);
            self.write_options("containerOptions", &own, kept, added);
        }
    }

    /// Nextflow does not merge two values of a directive, so the pipeline's own options are written again.
    fn write_options(&mut self, name: &'static str, own: &Options, mut kept: Options, added: Options) {
        let is_only_added_to = kept == *own;
        if is_only_added_to && (added.value() == Value::Null || own.text.text.ends_with(&added.text.text)) {
            return;
        }
        // An account that is given only to the run must still get through.
        let code = self.changed.setting(name).and_then(|setting| setting.code.clone());
        if is_only_added_to && code.is_some() && self.changed.evaluate(name).1 {
            kept = Options::new(&Value::Unknown, code, self.attempt.executor.filter(|_| name == "clusterOptions"));
        }
        kept.append(Gapped::known(added.text.text.trim()));
        self.write(name, kept.value());
    }
}
