//! `condor_status -json`: an ad for each slot, several of which may make up one machine.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Capability, distinct};

use super::listing::{Cards, Listing, Machine, amount_of};

/// ClassAd names ignore letter case.
fn get<'a>(ad: &'a Data, name: &str) -> Option<&'a Data> {
    ad.as_map()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

pub fn read(listing: &mut Listing, slots: &[Data]) -> Result<(), String> {
    let mut machines: OrderedMap<&str, Vec<&Data>> = OrderedMap::default();
    for slot in slots {
        let name = get(slot, "Machine").or(get(slot, "Name")).and_then(Data::as_str);
        let name = name.ok_or("this JSON list is not from `condor_status`: an item has no `Machine`")?;
        machines.entry(name.rsplit('@').next().unwrap_or(name)).or_default().push(slot);
    }
    for (host, ads) in machines {
        let own = own_hardware(&ads);
        for slot in &own {
            let total = |name: &str| get(slot, &format!("TotalSlot{name}")).or(get(slot, name)).and_then(amount_of);
            let cores = total("Cpus").ok_or_else(|| format!("a slot of `{host}` has no `Cpus`"))?;
            let mut machine =
                Machine { cores: Some(cores), mem: total("Memory").map(|mib| mib / 1024.0), ..Machine::named(host) };
            add_cards(listing, &mut machine, slot, &own, total("GPUs").unwrap_or(0.0) as u64);
            listing.machines.push(machine);
        }
        if own.is_empty() {
            listing
                .warn("node-left-out", format!("`{host}` is left out: only its dynamic or backfill slots are listed"));
        }
    }
    Ok(())
}

/// The slots of one machine that are hardware of their own. A job must fit in one of them.
///
/// A dynamic slot is carved out of a partitionable one, whose totals include it. A backfill slot offers the others'
/// hardware again. A listing of several collectors repeats each slot.
fn own_hardware<'a>(ads: &[&'a Data]) -> Vec<&'a Data> {
    let mut slots: OrderedMap<Result<&str, usize>, &Data> = OrderedMap::default();
    for (index, ad) in ads.iter().enumerate() {
        let is = |name| get(ad, name) == Some(&Data::Bool(true));
        if !(get(ad, "SlotType").and_then(Data::as_str) == Some("Dynamic") || is("DynamicSlot") || is("BackfillSlot")) {
            slots.insert(get(ad, "Name").and_then(Data::as_str).ok_or(index), ad);
        }
    }
    slots.into_values().collect()
}

/// A shared card is assigned several times under one id, to one slot or to several.
fn assigned(slot: &Data) -> Vec<&str> {
    let ids = get(slot, "AssignedGPUs").and_then(Data::as_str).unwrap_or_default();
    ids.split(',').map(str::trim).filter(|id| !id.is_empty()).collect()
}

fn add_cards(listing: &mut Listing, machine: &mut Machine, slot: &Data, all_slots: &[&Data], total: u64) {
    let ids = distinct(assigned(slot));
    let in_slot = assigned(slot).len().checked_div(ids.len()).unwrap_or(1) as u64;
    let uses = |id: &&str| all_slots.iter().flat_map(|slot| assigned(slot)).filter(|other| other == id).count() as u64;
    let shares = ids.first().map_or(1, uses);
    if shares > in_slot {
        let host = machine.hosts.first().map_or("", Str::as_str);
        let message = format!("several slots of `{host}` share a card, which is listed for each of them");
        listing.warn("gpu-in-several-slots", message);
    }
    // What all the cards share may stand in the slot's own ad, under an older prefix too.
    let card = |nested: Option<&Data>| {
        let property = |name: &str| {
            let shared = ["GPUs_", "CUDA", "OCL"].iter().find_map(|prefix| get(slot, &format!("{prefix}{name}")));
            nested.and_then(|ad| get(ad, name)).or(shared)
        };
        let (name, mib) =
            (property("DeviceName").and_then(Data::as_str), property("GlobalMemoryMb").and_then(amount_of));
        // `condor_gpu_discovery -divide` gives a share's memory, and `-repeat` the card's.
        let least = name.and_then(|name| listing.least_mem(&listing.catalogue.name(name)));
        let is_divided =
            |mib: f64| least.is_some_and(|least| mib < least * 768.0) && !name.is_some_and(|it| it.contains("MIG"));
        let mib = mib.map(|mib| if is_divided(mib) { mib * shares as f64 } else { mib });
        listing.card(name, mib, property("Capability").and_then(Capability::from_data))
    };
    let is_card = |(key, value): &&(Str, Data)| key.to_lowercase().starts_with("gpus_") && value.as_map().is_some();
    let nested: Vec<&(Str, Data)> = slot.as_map().unwrap_or_default().iter().filter(is_card).collect();
    let is_assigned =
        |key: &str| ids.is_empty() || ids.iter().any(|id| key[5..].eq_ignore_ascii_case(&id.replace('-', "_")));
    let own: Vec<Cards> = nested
        .iter()
        .filter(|(key, _)| key.is_char_boundary(5) && is_assigned(key))
        .map(|(_, ad)| card(Some(ad)))
        .collect();
    let count = total / in_slot;
    // Cards that are in use may be missing from the ad. They are taken to be like the rest.
    let rest =
        Cards { count: count.saturating_sub(own.len() as u64), ..own.first().cloned().unwrap_or_else(|| card(None)) };
    for cards in own.into_iter().take(count.min(1024) as usize).chain([rest]) {
        machine.add(Cards { shares: Some(shares), only_shares: true, ..cards });
    }
}
