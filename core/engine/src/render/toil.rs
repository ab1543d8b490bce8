//! Toil: a job's keyword arguments. The accelerator is always a dict, since Toil guesses at what a string means.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Card, distinct, number, round_up};

use super::draft::{Draft, as_json, integer, mapping, text};

pub fn arguments(draft: &mut Draft) -> (String, Data) {
    let whole_node = draft.cores_for_exclusive("Toil has no word for it");
    if let Some(queue) = &draft.demand.queue {
        let queue = queue.escape_debug();
        draft.warn("queue-not-written", format!("Toil takes a queue only for a whole workflow: name `{queue}` there"));
    }
    draft.leave_out_env();
    as_json(mapping([
        ("cores", whole_node.map(integer).or(draft.demand.cores.map(number))),
        ("memory", draft.demand.mem.filter(|mem| *mem > 0.0).map(|mem| integer(round_up(mem * 1_073_741_824.0)))),
        ("walltime", draft.walltime().map(integer)),
        ("accelerators", accelerator(draft).map(|one| Data::list([one]))),
    ]))
}

fn accelerator(draft: &mut Draft) -> Option<Data> {
    let count = draft.whole_gpus()?;
    let (model, card_vendor) = model(draft).unzip();
    let need = &draft.demand.accelerator;
    let brand = card_vendor.flatten().or(need.implied_vendor());
    let is_slurm = draft.job.runner.as_deref().is_none_or(|runner| runner.contains("slurm"));
    if is_slurm && (model.is_some() || brand.is_some()) && !draft.any_card_will_do() {
        let message = "Toil's own Slurm back end passes on only the count, so the job can land on any card: run it \
                       with allot's batch system for Toil";
        draft.warn("toil-drops-model", message);
    }
    Some(mapping([
        ("count", Some(integer(count))),
        ("kind", Some(text("gpu"))),
        ("brand", brand.map(|vendor| text(vendor.name()))),
        ("api", need.api.map(|api| text(api.name()))),
        ("model", model.map(text)),
    ]))
}

/// Toil takes one model, and nothing about memory or capability.
fn model(draft: &mut Draft) -> Option<(Str, Option<allot_model::gpu::Vendor>)> {
    let (need, catalogue) = (&draft.demand.accelerator, &draft.job.catalogue);
    let beyond_model = need.least_mem().is_some() || need.min_compute.is_some() || need.whole == Some(true);
    if !beyond_model && need.models().is_empty() && need.exclude_models().is_empty() {
        return None;
    }
    let name_of = |card: &Card| card.site_type.clone().or_else(|| card.model.clone());
    let mut names: Vec<(Str, _)> = if draft.job.nodes.is_empty() {
        // A model will do if its least variant does.
        let least = |written: &Str| match catalogue.variants(&catalogue.name(written)).first() {
            Some(model) => Card { name: catalogue.name(written), ..Card::of(model) },
            None => Card { model: Some(written.clone()), name: catalogue.name(written), ..Card::default() },
        };
        let cards = need.models().iter().map(|written| (written.clone(), least(written)));
        let fits = |card: &Card| {
            let card = Card { vendor: card.vendor.or(need.implied_vendor()), ..card.clone() };
            card.objections(need, 1.0, catalogue).is_empty()
        };
        cards.filter(|(_, card)| fits(card)).map(|(written, card)| (written, card.vendor)).collect()
    } else {
        distinct(draft.wanted().iter().filter_map(|seat| Some((name_of(seat.card)?, seat.card.vendor))))
    };
    let unwanted: Vec<Str> = draft.unwanted().iter().filter_map(|seat| name_of(seat.card)).collect();
    names.retain(|(name, _)| !unwanted.contains(name));
    if names.len() != 1 && draft.any_card_will_do() {
        return None;
    }
    let Some(((chosen, _), others)) = names.split_first() else {
        draft.cannot_choose("Toil chooses a card only by one model's name", "give the cards a `gpu_type` of their own");
        return None;
    };
    if !others.is_empty() {
        let others = others.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        let message = format!("Toil takes one model, so the job asks for `{chosen}`, though {others} would also do");
        draft.warn("gpu-choice-narrowed", message);
    }
    names.into_iter().next()
}
