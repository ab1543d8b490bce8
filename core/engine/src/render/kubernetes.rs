//! Kubernetes: a Pod, written as JSON. Cards are chosen by the node labels that NVIDIA's feature discovery sets.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{
    Card, GKE_MODEL, GKE_PARTITION, GKE_SHARES, ModelName, Vendor, distinct, gets_a_share, round_up,
};

use super::draft::{Draft, GpuNode, as_json, integer, mapping, text};
use super::quote;

const PRODUCT: &str = "nvidia.com/gpu.product";
const MEMORY: &str = "nvidia.com/gpu.memory";
/// Every rendered Pod has this label, so that an exclusive one can keep the others off its node.
pub const OWN_LABEL: (&str, &str) = ("app.kubernetes.io/managed-by", "allot");

pub fn pod(draft: &mut Draft) -> (String, Data) {
    let job = draft.job;
    let gpus = gpus(draft);
    let cores = draft.demand.cores.filter(|cores| *cores > 0.0).map(|cores| match round_up(cores * 1000.0) {
        whole if whole % 1000 == 0 => (whole / 1000).to_string(),
        thousandths => format!("{thousandths}m"),
    });
    let amounts = mapping([
        ("cpu", cores.map(text)),
        ("memory", draft.mebibytes().map(|mem| text(format!("{mem}Mi")))),
        (gpus.as_ref().map_or("", |gpus| &gpus.resource), gpus.as_ref().map(|gpus| integer(gpus.count))),
    ]);
    // `$(NAME)` would be replaced by another variable, and `$$` by `$`.
    let literal = |value: String| {
        text(if value.contains("$(") || value.contains("$$") { value.replace('$', "$$") } else { value })
    };
    let variables = draft.variables().into_iter();
    let env: Vec<Data> =
        variables.map(|(name, value)| Data::map([("name", text(name)), ("value", literal(value))])).collect();
    if draft.settings.image.is_none() {
        draft.warn("no-image", "the Pod's image is the placeholder `IMAGE`: set `image`");
    }
    let container = mapping([
        ("name", Some(text("job"))),
        ("image", Some(text(draft.settings.image.as_deref().unwrap_or("IMAGE")))),
        ("env", (!env.is_empty()).then(|| Data::list(env))),
        ("resources", Some(Data::map([("requests", amounts.clone()), ("limits", amounts)]))),
    ]);
    let deadline = draft.walltime().map(|seconds| integer(seconds.min(i32::MAX as u64)));
    let spec = mapping([
        ("restartPolicy", Some(text("Never"))),
        ("activeDeadlineSeconds", deadline),
        ("containers", Some(Data::list([container]))),
        ("tolerations", gpus.as_ref().map(|gpus| Data::list([gpus.toleration()]))),
        ("affinity", affinity(draft, gpus.as_ref())),
    ]);
    let metadata = mapping([
        ("name", Some(text(pod_name(job.name.as_deref().unwrap_or_default(), job.id)))),
        ("namespace", namespace(draft).map(text)),
        ("labels", Some(Data::map([(OWN_LABEL.0, text(OWN_LABEL.1))]))),
        ("annotations", job.name.clone().map(|name| Data::map([("allot/tool", text(name))]))),
    ]);
    as_json(Data::map([("apiVersion", text("v1")), ("kind", text("Pod")), ("metadata", metadata), ("spec", spec)]))
}

/// From the tool's own name: the part of a Tool Shed id before its version.
fn pod_name(tool: &str, id: Option<i64>) -> String {
    let short = if tool.contains("/repos/") { tool.rsplit('/').nth(1).unwrap_or(tool) } else { tool };
    let words: Vec<&str> = short.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_ascii_lowercase().chars().take(40).collect();
    let name = Some(name.trim_end_matches('-')).filter(|name| !name.is_empty()).unwrap_or("job");
    id.map_or_else(|| name.into(), |id| format!("{name}-{}", id.unsigned_abs()))
}

pub fn namespace<'a>(draft: &mut Draft<'a>) -> Option<&'a str> {
    let queue = draft.demand.queue.as_deref()?;
    if !quote::is_dns_label(queue) {
        let queue = queue.escape_debug();
        draft
            .cannot(format!("the queue `{queue}` cannot be a namespace, which has lower-case letters, digits and `-`"));
        return None;
    }
    Some(queue)
}

pub struct Gpus {
    pub resource: String,
    pub count: u64,
    /// A node must pass every test of any one term.
    terms: Vec<Vec<Data>>,
}

impl Gpus {
    /// GPU nodes are usually tainted with the vendor's plain resource.
    pub fn toleration(&self) -> Data {
        let vendor = self.resource.split('/').next().unwrap_or_default();
        Data::map([
            ("key", text(format!("{vendor}/gpu"))),
            ("operator", text("Exists")),
            ("effect", text("NoSchedule")),
        ])
    }
}

pub fn affinity(draft: &mut Draft, gpus: Option<&Gpus>) -> Option<Data> {
    let required = |what: Data| Data::map([("requiredDuringSchedulingIgnoredDuringExecution", what)]);
    let terms = gpus.iter().flat_map(|gpus| &gpus.terms).filter(|tests| !tests.is_empty());
    let terms: Vec<Data> = terms.map(|tests| Data::map([("matchExpressions", Data::list(tests.clone()))])).collect();
    let on_node = (!terms.is_empty()).then(|| required(Data::map([("nodeSelectorTerms", Data::list(terms))])));
    let alone = draft.demand.exclusive.then(|| {
        let message = format!("`exclusive` keeps off only the Pods labelled `{}={}`", OWN_LABEL.0, OWN_LABEL.1);
        draft.warn("exclusive-by-label", message);
        required(Data::list([Data::map([
            ("labelSelector", Data::map([("matchLabels", Data::map([(OWN_LABEL.0, text(OWN_LABEL.1))]))])),
            ("namespaceSelector", mapping([])),
            ("topologyKey", text("kubernetes.io/hostname")),
        ])]))
    });
    (on_node.is_some() || alone.is_some()).then(|| mapping([("nodeAffinity", on_node), ("podAntiAffinity", alone)]))
}

pub fn gpus(draft: &mut Draft) -> Option<Gpus> {
    if !draft.demand.wants_gpus() {
        return None;
    }
    let mut wanted = draft.wanted();
    let mut unwanted = draft.unwanted();
    // One unit of a time-sliced resource is one share, and two of them may be the same card.
    let needs_own = draft.demand.gpus > 1.0 || draft.demand.accelerator.whole == Some(true);
    let is_shared = |seat: &GpuNode| seat.card.shares > 1;
    if draft.demand.gpus >= 1.0 && wanted.iter().any(is_shared) {
        if !wanted.iter().all(is_shared) {
            unwanted.extend(wanted.extract_if(.., |seat| is_shared(seat)));
        } else if needs_own {
            draft.cannot("the job needs whole cards, but every node that holds it shares its cards out by time");
        } else {
            draft.warnings.push(gets_a_share());
        }
    }
    let Some(&first) = wanted.first() else { return Some(by_labels(draft)) };
    let resource = resource_of(first.card);
    let left: Vec<GpuNode> = wanted.extract_if(.., |seat| resource_of(seat.card) != resource).collect();
    if !left.is_empty() {
        let left = distinct(left.iter().map(|seat| seat.card.to_string())).join(", ");
        let message = format!("a Pod names one GPU resource, so it asks for `{resource}`, though {left} would also do");
        draft.warn("gpu-choice-narrowed", message);
    }
    if !quote::is_qualified_name(&resource) || !resource.contains('/') {
        draft.cannot(format!("`{}` cannot be the name of a GPU resource", resource.escape_debug()));
        return None;
    }
    unwanted.retain(|seat| resource_of(seat.card) == resource);
    let count = if draft.demand.shares_of(first.card).is_some() { 1 } else { draft.whole_gpus()? };
    let is_free = unwanted.is_empty() && !draft.demand.accelerator.is_choosy();
    let terms = if is_free { Some(Vec::new()) } else { by_node_type(draft, &wanted, &unwanted) };
    if terms.is_none() && !unwanted.is_empty() {
        let remedy = "give each node a `gpu_type` that is the value of its product label, and tells it from the others";
        draft.cannot_choose("no node label picks out the cards that qualify", remedy);
    }
    Some(Gpus { resource, count, terms: terms.unwrap_or_default() })
}

fn resource_of(card: &Card) -> String {
    match (&card.resource, &card.name.slice) {
        (Some(resource), _) => resource.to_string(),
        (None, Some(slice)) => format!("nvidia.com/mig-{slice}"),
        (None, None) => plain_resource(card.vendor).into(),
    }
}

fn plain_resource(vendor: Option<Vendor>) -> &'static str {
    match vendor {
        Some(Vendor::Amd) => "amd.com/gpu",
        Some(Vendor::Intel) => "gpu.intel.com/i915",
        Some(Vendor::Nvidia) | None => "nvidia.com/gpu",
    }
}

fn test(key: &str, operator: &str, values: impl IntoIterator<Item = String>) -> Data {
    let values = Some(Data::list(values.into_iter().map(text))).filter(|_| !operator.contains("Exist"));
    mapping([("key", Some(text(key))), ("operator", Some(text(operator))), ("values", values)])
}

/// `Gt` is strict, and takes only integers.
fn at_least(key: &str, least: u64) -> Data {
    test(key, "Gt", [least.saturating_sub(1).to_string()])
}

fn label_of(card: &Card) -> &str {
    card.label.as_deref().unwrap_or(if card.vendor == Some(Vendor::Amd) { "amd.com/gpu.product-name" } else { PRODUCT })
}

/// The product labels of the catalogue's variants of a model. Older drivers leave their maker's name out.
fn products(draft: &Draft, name: &ModelName) -> Vec<String> {
    let variants = draft.job.catalogue.variants(name).into_iter().filter(|model| model.vendor == Some(Vendor::Nvidia));
    let labels = variants.filter_map(|model| Some(model.driver_name.as_ref()?.replace(' ', "-")));
    distinct(labels.flat_map(|label| [label.clone(), label.trim_start_matches("NVIDIA-").into()]))
}

/// The MIG profiles of the cards that have any, by model and GiB.
const PROFILES: [(&str, f64, &str); 8] = [
    ("A30", 24.0, "1g.6gb 2g.12gb 4g.24gb"),
    ("A100", 40.0, "1g.5gb 1g.10gb 2g.10gb 3g.20gb 4g.20gb 7g.40gb"),
    ("A100", 80.0, "1g.10gb 1g.20gb 2g.20gb 3g.40gb 4g.40gb 7g.80gb"),
    ("H100", 80.0, "1g.10gb 1g.20gb 2g.20gb 3g.40gb 4g.40gb 7g.80gb"),
    ("H100", 94.0, "1g.12gb 1g.24gb 2g.24gb 3g.47gb 4g.47gb 7g.94gb"),
    ("GH200", 96.0, "1g.12gb 1g.24gb 2g.24gb 3g.48gb 4g.48gb 7g.96gb"),
    ("H200", 141.0, "1g.18gb 1g.35gb 2g.35gb 3g.71gb 4g.71gb 7g.141gb"),
    ("B200", 180.0, "1g.23gb 1g.45gb 2g.45gb 3g.90gb 4g.90gb 7g.180gb"),
];

/// Every product label that is known for a model: whole, cut into slices that are all alike, and shared out by time.
fn products_in_any_form(draft: &Draft, name: &ModelName) -> Vec<String> {
    let mut labels = products(draft, name);
    for (_, mem, profiles) in PROFILES.iter().filter(|(model, ..)| ModelName::parse(model).same_model(name)) {
        if name.mem.is_none_or(|named| named == *mem) {
            for whole in products(draft, &ModelName { mem: Some(*mem), ..name.clone() }) {
                labels.extend(profiles.split(' ').map(|profile| format!("{whole}-MIG-{profile}")));
            }
        }
    }
    labels.into_iter().flat_map(|label| [format!("{label}-SHARED"), label]).collect()
}

/// Google gives whole, sliced and shared cards one name, and tells them apart in other labels.
fn google_tests(card: &Card) -> [Data; 2] {
    let is = |key, value: Option<String>| test(key, if value.is_some() { "In" } else { "DoesNotExist" }, value);
    [
        is(GKE_PARTITION, card.name.slice.as_deref().map(String::from)),
        is(GKE_SHARES, (card.shares > 1).then(|| card.shares.to_string())),
    ]
}

fn label_values(draft: &Draft, card: &Card) -> Vec<String> {
    match &card.site_type {
        Some(site_type) => vec![site_type.to_string()],
        None if label_of(card) == PRODUCT => products(draft, &card.name),
        None => Vec::new(),
    }
}

fn by_node_type(draft: &mut Draft, wanted: &[GpuNode], unwanted: &[GpuNode]) -> Option<Vec<Vec<Data>>> {
    let mut terms = Vec::new();
    for label in distinct(wanted.iter().map(|seat| label_of(seat.card))) {
        let own: Vec<&Card> = wanted.iter().map(|seat| seat.card).filter(|card| label_of(card) == label).collect();
        let values = distinct(own.iter().flat_map(|card| label_values(draft, card)));
        if let Some(odd) = values.iter().find(|value| !quote::is_label_value(value)) {
            draft.cannot(format!("the GPU type `{}` cannot be the value of a label", odd.escape_debug()));
            return Some(Vec::new());
        }
        if !quote::is_qualified_name(label) {
            draft.cannot(format!("`{}` cannot be the key of a label", label.escape_debug()));
            return Some(Vec::new());
        }
        if values.is_empty() {
            continue;
        }
        let looks_alike = |seat: &&GpuNode| label_values(draft, seat.card).iter().any(|value| values.contains(value));
        let rivals: Vec<&GpuNode> = unwanted.iter().filter(looks_alike).collect();
        let form = |card: &Card| (card.name.slice.clone(), card.shares);
        let differs = |rival: &&GpuNode| own.iter().all(|card| form(card) != form(rival.card));
        if label == GKE_MODEL && !rivals.is_empty() && rivals.iter().all(differs) {
            let term = |card: &&Card| {
                [test(label, "In", label_values(draft, card))].into_iter().chain(google_tests(card)).collect()
            };
            terms.extend(distinct::<Vec<Data>>(own.iter().map(term)));
            continue;
        }
        let mut tests = vec![test(label, "In", values.iter().cloned())];
        if !rivals.is_empty() {
            let smallest = own.first()?.mem?;
            if label != PRODUCT || !rivals.iter().all(|rival| rival.card.mem.is_some_and(|mem| mem < smallest)) {
                return None;
            }
            let sizes: Vec<f64> = rivals.iter().filter_map(|rival| rival.card.mem).chain([smallest]).collect();
            tests.push(at_least(MEMORY, draft.job.catalogue.least_reported(smallest, &sizes)));
        }
        terms.push(tests);
    }
    (!terms.is_empty()).then_some(terms)
}

/// With no `nodes`, the need itself is put to the labels.
fn by_labels(draft: &mut Draft) -> Gpus {
    let (need, catalogue, vendor) = (&draft.demand.accelerator, &draft.job.catalogue, draft.vendor());
    let mut gpus =
        Gpus { resource: plain_resource(vendor).into(), count: draft.whole_gpus().unwrap_or(1), terms: vec![] };
    let mut tests = Vec::new();
    if need.whole == Some(true) {
        draft.cannot_choose("a Pod cannot tell a whole card from a share", "");
    }
    if !matches!(vendor, None | Some(Vendor::Nvidia)) {
        if need.least_mem().is_some() || !need.models().is_empty() || !need.exclude_models().is_empty() {
            draft.cannot_choose("only NVIDIA's node labels are known", "");
        }
        return gpus;
    }
    for (operator, names) in [("In", need.models()), ("NotIn", need.exclude_models())] {
        let mut values = Vec::new();
        for written in names {
            let name = catalogue.name(written);
            let found = products(draft, &name);
            let is_foreign = catalogue.family(&name).is_some_and(|model| model.vendor != Some(Vendor::Nvidia));
            if name.slice.is_some()
                || (found.is_empty() && !is_foreign)
                || !found.iter().all(|it| quote::is_label_value(it))
            {
                draft.cannot_choose(&format!("the product label of `{}` is not known", written.escape_debug()), "");
            } else if operator == "NotIn" {
                values.extend(products_in_any_form(draft, &name).into_iter().filter(|it| quote::is_label_value(it)));
            } else {
                values.extend(found);
            }
        }
        if !values.is_empty() {
            tests.push(test(PRODUCT, operator, distinct(values)));
            // `NotIn` alone also takes a node with no label.
            if operator == "NotIn" {
                tests.push(test(PRODUCT, "Exists", []));
                let message = format!(
                    "the Pod avoids the product labels that are known for {}, but a node may spell it another way: \
                     list the destination's `nodes` to be sure",
                    names.join(" and ")
                );
                draft.warn("exclusion-by-known-labels", message);
            }
        }
    }
    tests.extend(need.least_mem().map(|mem| at_least(MEMORY, catalogue.least_reported(mem, &[]))));
    let (major, minor) = ("nvidia.com/gpu.compute.major", "nvidia.com/gpu.compute.minor");
    let either = match need.min_compute {
        None => vec![vec![]],
        Some(least) if least.minor == 0 => vec![vec![at_least(major, least.major.into())]],
        Some(least) => vec![
            vec![at_least(major, u64::from(least.major) + 1)],
            vec![test(major, "In", [least.major.to_string()]), at_least(minor, least.minor.into())],
        ],
    };
    gpus.terms = either.into_iter().map(|more| tests.iter().cloned().chain(more).collect()).collect();
    gpus
}
