//! `condor_status -json`: an ad for each slot, several of which may make up one machine.

use super::{Cards, Listing, Machine, amount_of};
use crate::data::Data;
use crate::gpu::{Capability, distinct};
use crate::prelude::*;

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
        // A dynamic slot is carved out of a partitionable one, whose totals include it. A job must fit in one slot.
        let is_dynamic = |ad: &Data| {
            get(ad, "SlotType").and_then(Data::as_str) == Some("Dynamic")
                || get(ad, "DynamicSlot") == Some(&Data::Bool(true))
        };
        for slot in ads.iter().filter(|ad| !is_dynamic(ad)) {
            let total = |name: &str| get(slot, &format!("TotalSlot{name}")).or(get(slot, name)).and_then(amount_of);
            let cores = total("Cpus").ok_or_else(|| format!("a slot of `{host}` has no `Cpus`"))?;
            let mut machine =
                Machine { cores: Some(cores), mem: total("Memory").map(|mib| mib / 1024.0), ..Machine::named(host) };
            add_cards(listing, &mut machine, slot, total("GPUs").unwrap_or(0.0) as u64);
            listing.machines.push(machine);
        }
        if ads.iter().all(|ad| is_dynamic(ad)) {
            listing.warn("node-left-out", format!("`{host}` is left out: only its dynamic slots are listed"));
        }
    }
    Ok(())
}

fn add_cards(listing: &Listing, machine: &mut Machine, slot: &Data, total: u64) {
    // What all the cards share may stand in the slot's own ad, under an older prefix too.
    let card = |nested: Option<&Data>| {
        let property = |name: &str| {
            let shared = ["GPUs_", "CUDA", "OCL"].iter().find_map(|prefix| get(slot, &format!("{prefix}{name}")));
            nested.and_then(|ad| get(ad, name)).or(shared)
        };
        let (name, mib) =
            (property("DeviceName").and_then(Data::as_str), property("GlobalMemoryMb").and_then(amount_of));
        listing.card(name, mib, property("Capability").and_then(Capability::from_data))
    };
    let is_card = |(key, value): &&(Str, Data)| key.to_lowercase().starts_with("gpus_") && value.as_map().is_some();
    let nested: Vec<&(Str, Data)> = slot.as_map().unwrap_or_default().iter().filter(is_card).collect();
    // A shared card is assigned several times under one id.
    let assigned = get(slot, "AssignedGPUs").and_then(Data::as_str).unwrap_or_default();
    let assigned: Vec<&str> = assigned.split(',').map(str::trim).filter(|id| !id.is_empty()).collect();
    let ids = distinct(assigned.iter().copied());
    let shares = assigned.len().checked_div(ids.len()).unwrap_or(1) as u64;
    let is_assigned =
        |key: &str| ids.is_empty() || ids.iter().any(|id| key[5..].eq_ignore_ascii_case(&id.replace('-', "_")));
    let own: Vec<Cards> = nested
        .iter()
        .filter(|(key, _)| key.is_char_boundary(5) && is_assigned(key))
        .map(|(_, ad)| card(Some(ad)))
        .collect();
    let count = total / shares;
    // Cards that are in use may be missing from the ad. They are taken to be like the rest.
    let rest =
        Cards { count: count.saturating_sub(own.len() as u64), ..own.first().cloned().unwrap_or_else(|| card(None)) };
    for cards in own.into_iter().take(count.min(1024) as usize).chain([rest]) {
        machine.add(Cards { shares: Some(shares), ..cards });
    }
}
