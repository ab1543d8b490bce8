//! `kubectl get nodes -o json`.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Capability, GKE_MODEL, GKE_PARTITION, GKE_SHARES, ModelName, Vendor};

use super::listing::{Cards, Listing, Machine, amount_of};

/// Labels that name a node's card where the vendor's own is missing.
const CLOUD_LABELS: [&str; 6] = [
    GKE_MODEL,
    "k8s.amazonaws.com/accelerator",
    "karpenter.k8s.aws/instance-gpu-name",
    "eks.amazonaws.com/instance-gpu-name",
    "karpenter.azure.com/sku-gpu-name",
    "accelerator",
];

/// Labels that say how many cards the machine really has.
const COUNT_LABELS: [&str; 4] = [
    "nvidia.com/gpu.count",
    "karpenter.k8s.aws/instance-gpu-count",
    "eks.amazonaws.com/instance-gpu-count",
    "karpenter.azure.com/sku-gpu-count",
];

pub fn read(listing: &mut Listing, data: &Data) -> Result<(), String> {
    let mut seen = OrderedMap::<&str, ()>::default();
    for node in data.get("items").and_then(Data::as_list).unwrap_or(core::slice::from_ref(data)) {
        let at = |path: [&str; 2]| node.get(path[0])?.get(path[1]);
        if let Some(kind) = node.get("kind").and_then(Data::as_str).filter(|kind| *kind != "Node") {
            return Err(format!("the listing holds a {kind}, not nodes: use `kubectl get nodes -o json`"));
        }
        let host = at(["metadata", "name"]).and_then(Data::as_str).ok_or("a node in the listing has no name")?;
        let allocatable = at(["status", "allocatable"]).or(at(["status", "capacity"])).and_then(Data::as_map);
        let allocatable = allocatable.ok_or_else(|| format!("node `{host}` has no `status.allocatable`"))?;
        if seen.insert(host, ()).is_some() {
            continue;
        }
        if let Some(reason) = closed(node) {
            listing.warn("node-left-out", format!("`{host}` is left out: {reason}"));
            continue;
        }
        let mut machine = Machine::named(host);
        for (resource, written) in allocatable {
            let amount = || {
                quantity(written)
                    .ok_or_else(|| format!("`{resource}` of node `{host}` is {written}, which is not a quantity"))
            };
            match resource.as_str() {
                "cpu" => machine.cores = Some(amount()?),
                "memory" => machine.mem = Some(amount()? / 1_073_741_824.0),
                _ if may_be_cards(resource) && amount()? >= 1.0 => {
                    let labels = at(["metadata", "labels"]).unwrap_or(&Data::Null);
                    match cards(listing, resource, amount()? as u64, labels) {
                        Some(cards) => {
                            warn_of_unknown_shares(listing, &cards, resource);
                            machine.add(cards);
                        }
                        None => listing.warn("gpu-left-out", format!("the resource `{resource}` is not read as cards")),
                    }
                }
                _ => {}
            }
        }
        listing.machines.push(machine);
    }
    Ok(())
}

/// A vendor's plug-in may also offer cards under a model's name, and slices under a partition's.
fn may_be_cards(resource: &str) -> bool {
    resource.contains("gpu") || resource.starts_with("nvidia.com/") || resource.starts_with("amd.com/")
}

/// Why no rendered Pod can land on the node. They tolerate a GPU vendor's taint, and Kubernetes' own pass.
fn closed(node: &Data) -> Option<String> {
    let spec = node.get("spec")?;
    if spec.get("unschedulable") == Some(&Data::Bool(true)) {
        return Some("it is cordoned".into());
    }
    spec.get("taints")?.as_list()?.iter().find_map(|taint| {
        let (key, effect) = (taint.get("key")?.as_str()?, taint.get("effect")?.as_str()?);
        let is_harmless =
            effect == "PreferNoSchedule" || key.ends_with(".com/gpu") || key.starts_with("node.kubernetes.io/");
        (!is_harmless).then(|| format!("it has the taint `{key}`"))
    })
}

fn warn_of_unknown_shares(listing: &mut Listing, cards: &Cards, resource: &str) {
    let is_shared = resource.ends_with(".shared") || cards.site_type.as_ref().is_some_and(|it| it.ends_with("-SHARED"));
    if is_shared && cards.shares.is_none_or(|shares| shares < 2) {
        let message = format!(
            "`{resource}` counts shares, but no label says how many a card has: correct `gpus`, and add `gpu_shares`"
        );
        listing.warn("gpu-may-be-part", message);
    }
}

/// The MIG profile of every card of a node that offers its slices as plain GPUs.
fn profile_of_all(labels: &Data) -> Option<&str> {
    let label = |key: &str| labels.get(key).and_then(Data::as_str);
    let of_manager = label("nvidia.com/mig.config").and_then(|config| config.strip_prefix("all-"));
    label(GKE_PARTITION).or(of_manager).filter(|profile| ModelName::parse(profile).slice.is_some())
}

/// `offered` is how many of the resource the node has, each of which may be a slice or a share.
fn cards(listing: &Listing, resource: &str, offered: u64, labels: &Data) -> Option<Cards> {
    let label = |key: &str| labels.get(key).and_then(Data::as_str);
    let number = |key: &str| labels.get(key).and_then(amount_of);
    let slice = resource.strip_prefix("nvidia.com/mig-");
    let (vendor, product_label) = match resource {
        "amd.com/gpu" => (Vendor::Amd, "amd.com/gpu.product-name"),
        "gpu.intel.com/i915" | "gpu.intel.com/xe" => (Vendor::Intel, "gpu.intel.com/product"),
        _ if slice.is_some() || matches!(resource, "nvidia.com/gpu" | "nvidia.com/gpu.shared") => {
            (Vendor::Nvidia, "nvidia.com/gpu.product")
        }
        _ => return None,
    };
    let named = [product_label].into_iter().chain(CLOUD_LABELS).find_map(|key| Some((key, label(key)?)));
    let product = named.map(|(_, value)| value.trim_end_matches("-SHARED"));
    let prefix = resource.trim_end_matches(".shared");
    let unnamed_profile = profile_of_all(labels)
        .filter(|_| slice.is_none() && vendor == Vendor::Nvidia && !product.is_some_and(|it| it.contains("-MIG-")));
    let model = match (product, slice.map(|slice| slice.trim_end_matches(".shared")).or(unnamed_profile)) {
        (product, Some(slice)) => Some(format!("{} MIG {slice}", product.unwrap_or("NVIDIA"))),
        (product, None) => product.map(String::from),
    };
    let vram = label("amd.com/gpu.vram").and_then(|size| allot_base::quantity::gib(size).ok()).map(|gib| gib * 1024.0);
    let mib = number(&format!("{prefix}.memory")).or(vram.filter(|_| vendor == Vendor::Amd));
    let mib = mib.filter(|_| unnamed_profile.is_none());
    let version = label("nvidia.com/gpu.compute.major").zip(label("nvidia.com/gpu.compute.minor"));
    let compute = version
        .filter(|_| vendor == Vendor::Nvidia)
        .and_then(|(major, minor)| Capability::parse(&format!("{major}.{minor}")));
    let is_known = model.as_deref().is_some_and(|model| listing.catalogue.knows(model));
    // Under MIG's single strategy a slice goes by the plain resource, which cannot be told from its name.
    let is_plain_slice = unnamed_profile.is_some() || product.is_some_and(|product| product.contains("-MIG-"));
    let is_usual = !is_plain_slice && resource == prefix && resource != "gpu.intel.com/xe";
    let stated = [format!("{prefix}.replicas").as_str(), GKE_SHARES].map(number).into_iter().flatten().reduce(f64::max);
    let real = COUNT_LABELS.into_iter().find_map(number).filter(|_| slice.is_none() && !is_plain_slice);
    let shares = (stated.map(|shares| shares as u64).filter(|shares| *shares > 1))
        .or_else(|| offered.checked_div(real? as u64))
        .unwrap_or(1)
        .max(1);
    Some(Cards {
        // A card of which some shares are out of order is still there.
        count: offered.div_ceil(shares),
        shares: Some(shares),
        only_shares: true,
        site_type: named.map(|(_, value)| value.into()),
        vendor: (!is_known).then_some(vendor),
        label: named.filter(|(key, _)| *key != product_label || vendor == Vendor::Intel).map(|(key, _)| key.into()),
        resource: (!is_usual).then(|| resource.into()),
        ..listing.card(model.as_deref(), mib, compute)
    })
}

/// Kubernetes' own units: `G` is decimal, `Gi` binary, and `m` a thousandth.
fn quantity(data: &Data) -> Option<f64> {
    amount_of(data).or_else(|| crate::kubernetes::quantity(data.as_str()?))
}
