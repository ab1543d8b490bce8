//! What a Pod's containers ask for of one resource, and sharing another total out among them.

use allot_base::prelude::*;
use serde_json::{Value, json};

pub const CPU: &str = "cpu";
pub const MEMORY: &str = "memory";
pub const MIB: u64 = 1 << 20;
pub const LISTS: [&str; 2] = ["containers", "initContainers"];

/// Such as `500m`, `4Gi` or `1e9`.
pub fn quantity(text: &str) -> Option<f64> {
    let text = text.trim();
    let with_unit = || {
        let (digits, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let power =
            |letter: &str| ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|it| *it == letter);
        let (base, letter) =
            unit.strip_suffix('i').map_or((1000.0, unit), |letter| (1024.0, if letter == "K" { "k" } else { letter }));
        let (digits, power) = (digits.parse::<f64>().ok()?, power(letter)? as f64 - 3.0);
        Some(if power < 0.0 { digits / libm::pow(base, -power) } else { digits * libm::pow(base, power) })
    };
    text.parse().ok().or_else(with_unit).filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
}

/// In thousandths of a core, bytes or cards. The bound keeps every sum in range.
pub fn amount(value: &Value, resource: &str) -> Option<u64> {
    let number = value.as_f64().or_else(|| quantity(value.as_str()?))?;
    Some((libm::ceil(number * if resource == CPU { 1000.0 } else { 1.0 } - 1e-6) as u64).min(1 << 52))
}

pub fn written(amount: u64, resource: &str) -> String {
    match resource {
        CPU if amount.is_multiple_of(1000) => (amount / 1000).to_string(),
        CPU => format!("{amount}m"),
        MEMORY if amount > 0 && amount.is_multiple_of(1024 * MIB) => format!("{}Gi", amount / (1024 * MIB)),
        MEMORY if amount > 0 && amount.is_multiple_of(MIB) => format!("{}Mi", amount / MIB),
        _ => amount.to_string(),
    }
}

pub fn is_gpu(resource: &str) -> bool {
    let name = resource.split_once('/').map_or("", |(_, name)| name);
    name == "gpu"
        || name.starts_with("gpu.")
        || name.starts_with("mig-")
        || ["gpu.intel.com/i915", "gpu.intel.com/xe"].contains(&resource)
}

pub fn containers(pod: &Value) -> impl Iterator<Item = (&'static str, usize, &Value)> {
    let listed =
        |list| pod["spec"][list].as_array().into_iter().flatten().enumerate().map(move |(at, it)| (list, at, it));
    LISTS.into_iter().flat_map(listed)
}

#[derive(Clone, Copy, PartialEq)]
struct Share {
    list: &'static str,
    index: usize,
    /// An init container that ends before the others start. A sidecar is none.
    is_brief: bool,
    request: Option<u64>,
    /// None is no limit.
    limit: Option<u64>,
}

/// One resource of one Pod.
#[derive(Clone, PartialEq)]
pub struct Shares {
    resource: String,
    each: Vec<Share>,
    /// The container that does the work, and so gets what the rules add.
    main: usize,
}

impl Shares {
    pub fn of(pod: &Value, resource: &str) -> Self {
        let share = |(list, index, container): (&'static str, usize, &Value)| {
            let [request, limit] =
                ["requests", "limits"].map(|kind| amount(&container["resources"][kind][resource], resource));
            let is_brief = list != LISTS[0] && container["restartPolicy"] != "Always";
            Share { list, index, is_brief, request: request.or(limit), limit: limit.filter(|limit| *limit > 0) }
        };
        let named = &pod["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"];
        let main =
            containers(pod).position(|(list, _, it)| list == LISTS[0] && named.is_string() && it["name"] == *named);
        let each: Vec<Share> = containers(pod).map(share).collect();
        let largest =
            each.iter().enumerate().rev().filter(|(_, it)| it.list == LISTS[0]).max_by_key(|(_, it)| it.request);
        Self { resource: resource.into(), main: main.or(largest.map(|(at, _)| at)).unwrap_or(0), each }
    }

    /// Of the sidecars that are running while this brief container does.
    fn beside(&self, brief: &Share, part: impl Fn(&Share) -> u64) -> u64 {
        let earlier = self.each.iter().filter(|it| it.list == brief.list && !it.is_brief && it.index < brief.index);
        earlier.map(part).fold(0, u64::saturating_add)
    }

    fn lasting(&self, part: impl Fn(&Share) -> u64) -> u64 {
        self.each.iter().filter(|it| !it.is_brief).map(part).fold(0, u64::saturating_add)
    }

    /// The most at any one time, as the scheduler reckons it.
    fn peak(&self, part: impl Fn(&Share) -> u64) -> u64 {
        let brief = self.each.iter().filter(|it| it.is_brief).map(|it| part(it).saturating_add(self.beside(it, &part)));
        brief.fold(self.lasting(&part), u64::max)
    }

    pub fn requested(&self) -> Option<u64> {
        Some(self.peak(request)).filter(|total| *total > 0)
    }

    /// Each container's request and limit.
    pub fn amounts(&self) -> Vec<(u64, Option<u64>)> {
        self.each.iter().map(|it| (request(it), it.limit)).collect()
    }

    /// None if some container has no limit.
    pub fn limited(&self) -> Option<u64> {
        Some(self.peak(|it| it.limit.unwrap_or(u64::MAX))).filter(|total| *total < u64::MAX)
    }

    fn unit(&self) -> u64 {
        if self.resource == MEMORY { MIB } else { 1 }
    }

    /// More goes to the main container. A cut is shared by all, in proportion.
    pub fn request(&mut self, total: u64) {
        let (had, unit) = (self.lasting(request), self.unit());
        let is_raised = total > self.peak(request);
        if had > total {
            for share in self.each.iter_mut().filter(|it| !it.is_brief && it.request.is_some()) {
                let part = (u128::from(request(share)) * u128::from(total) / u128::from(had)) as u64;
                share.ask(part - part % unit);
            }
        }
        let rest = total - self.lasting(request).min(total);
        if let Some(main) = self.each.get_mut(self.main).filter(|_| is_raised || had > total) {
            main.ask(request(main) + rest);
        }
        for at in 0..self.each.len() {
            let room = total.saturating_sub(self.beside(&self.each[at], request));
            if self.each[at].is_brief && request(&self.each[at]) > room {
                self.each[at].ask(room);
            }
        }
    }

    /// Each container asks for this resource in place of the other.
    pub fn take_over(&mut self, other: &Self) {
        for (share, other) in self.each.iter_mut().zip(&other.each).filter(|(_, other)| request(other) > 0) {
            share.ask(request(share) + request(other));
        }
        self.main = other.main;
    }

    /// Holds all that the Pod can use to `total`. False if that is too little to give each container some.
    pub fn limit(&mut self, total: u64) -> bool {
        if self.limited().is_some_and(|limited| limited <= total) {
            return true;
        }
        // A limit of nothing means no limit, so one that asks for nothing needs a little room.
        let (count, unit) = (self.each.iter().filter(|it| !it.is_brief).count() as u64, self.unit());
        let little =
            (total / (4 * count.max(1))).min(if self.resource == MEMORY { 128 * MIB } else { 100 }) / unit * unit;
        let needed = self.lasting(|it| if request(it) == 0 { little } else { 0 });
        if self.lasting(request) > total - needed {
            self.request(total - needed);
        }
        let least = |share: &Share| if request(share) == 0 { little } else { request(share) };
        let mut spare = total.saturating_sub(self.lasting(least));
        // Those that need least of what is spare come first, and the main container last.
        let mut order: Vec<usize> = (0..self.each.len()).filter(|at| !self.each[*at].is_brief).collect();
        order.sort_by_key(|at| (*at == self.main, self.each[*at].limit.unwrap_or(u64::MAX)));
        for (done, at) in order.into_iter().enumerate() {
            let (share, left) = (&mut self.each[at], count - done as u64);
            let more = if left == 1 { spare } else { spare / left / unit * unit };
            let limit = share.limit.unwrap_or(u64::MAX).min(least(share) + more);
            spare -= limit.saturating_sub(least(share));
            share.limit = Some(limit);
        }
        for at in 0..self.each.len() {
            let room = total.saturating_sub(self.beside(&self.each[at], |it| it.limit.unwrap_or(0)));
            let share = &mut self.each[at];
            if share.is_brief {
                share.limit = Some(share.limit.unwrap_or(room).min(room));
                share.request = share.request.min(share.limit);
            }
        }
        self.each.iter().all(|it| it.limit > Some(0)) && self.limited().is_some_and(|limited| limited <= total)
    }

    /// Writes what differs from the Pod's own.
    pub fn write(&self, pod: &mut Value) {
        let (resource, before) = (&*self.resource, Self::of(pod, &self.resource));
        for (share, _) in self.each.iter().zip(&before.each).filter(|(new, old)| new != old) {
            let resources = &mut pod["spec"][share.list][share.index]["resources"];
            // A limit alone would be taken for the request too. A GPU's limit must be its request.
            let limit = if is_gpu(resource) { Some(request(share)) } else { share.limit };
            for (kind, amount) in [("requests", Some(request(share))), ("limits", limit)] {
                match amount.filter(|amount| *amount > 0 || !is_gpu(resource)) {
                    Some(amount) => resources[kind][resource] = json!(written(amount, resource)),
                    None => {
                        drop(resources.get_mut(kind).and_then(Value::as_object_mut).map(|all| all.remove(resource)))
                    }
                }
            }
        }
    }
}

fn request(share: &Share) -> u64 {
    share.request.unwrap_or(0)
}

impl Share {
    /// A limit that was the request stays so, as the Pod's class of service depends on that.
    fn ask(&mut self, amount: u64) {
        self.limit =
            self.limit.map(|limit| if self.request == Some(limit) && amount > 0 { amount } else { limit.max(amount) });
        self.request = Some(amount);
    }
}
