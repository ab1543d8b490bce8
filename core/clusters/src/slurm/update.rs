//! `scontrol update`: the job that would result must be one that the rules take as it is.
//!
//! Slurm does not show a plug-in a waiting job's tasks or its cores for each, only their products. So each reading of
//! those under which the job now meets the rules is tried, and the update must pass under all of them.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::cluster::Cluster;
use super::request::{Request, given};
use super::steps;
use super::tres::Tres;

/// Gives the request that the rules make of one.
pub type Judge<'a> = &'a dyn Fn(&Request) -> Result<Request, String>;

/// The error says why the update is refused. `earlier` is what this gave for the job's last update, if any.
pub fn review(record: &Data, earlier: &Data, update: &Data, cluster: &Cluster, judge: Judge) -> Result<Data, String> {
    let [record, seen, change] = [record, earlier, update].map(|fields| Request::default().with(fields));
    let is_only_time =
        Request { time_limit: None, time_min: None, name: None, comment: None, ..change.clone() } == Request::default();
    let is_clearing = update.as_map().unwrap_or_default().iter().any(|(_, value)| value.as_str() == Some(""));
    if is_only_time && !is_clearing && change.minutes() <= record.minutes() {
        return Ok(earlier.clone());
    }
    let job = with_hidden(record, &seen);
    let mut readings = readings(&job);
    readings.extend(readings.iter().filter_map(|reading| left_to_defaults(reading, cluster)).collect::<Vec<_>>());
    let mut likely: Vec<&Request> = readings.iter().filter(|it| objection(it, judge).is_none()).collect();
    if likely.is_empty() {
        likely.extend(readings.first());
    }
    for reading in likely {
        let mut updated = reading.clone();
        updated.cpus_per_task = updated.cpus_per_task.max(seen.cpus_per_task);
        updated.num_tasks = updated.num_tasks.max(seen.num_tasks);
        updated.ntasks_per_node = updated.ntasks_per_node.max(seen.ntasks_per_node);
        if let Some(why) = objection(&with_cards_of(updated.with(update), reading), judge) {
            return Err(why);
        }
    }
    Ok(hidden(&with_cards_of(change, &job), &job, &seen))
}

fn objection(request: &Request, judge: Judge) -> Option<String> {
    match judge(request) {
        Err(why) => Some(why),
        Ok(granted) => {
            // A user cannot change the first, and may always have less time than the rules give.
            let time_limit =
                if granted.minutes() < request.minutes() { granted.time_limit } else { request.time_limit };
            let granted = Request { shared: request.shared, time_limit, ..granted };
            (granted != *request).then(|| match steps::options(request, &granted) {
                options if options.is_empty() => "the rules would give such a job fewer cores".into(),
                options => format!("the rules would give such a job {options}"),
            })
        }
    }
}

/// Each way in which the job's totals may have been asked for, with the fewest tasks first.
fn readings(job: &Request) -> Vec<Request> {
    let (nodes, on_node) = (given(job.min_nodes).unwrap_or(1), given(job.pn_min_cpus).unwrap_or(1).min(0xffff));
    let mut readings = Vec::new();
    for cores in (1..=on_node).rev().filter(|cores| on_node.is_multiple_of(*cores)) {
        let tasks = job.min_cpus.unwrap_or(1).div_ceil(cores);
        let reading =
            Request { cpus_per_task: Some(cores), num_tasks: Some(tasks).filter(|it| *it > nodes), ..job.clone() };
        readings.push(reading.clone());
        readings.extend((cores < on_node).then(|| Request { ntasks_per_node: Some(on_node / cores), ..reading }));
    }
    readings
}

/// The record does not tell an amount that was asked for from a default, which Slurm works out anew after an update.
fn left_to_defaults(reading: &Request, cluster: &Cluster) -> Option<Request> {
    let unasked = Request { min_mem_per_node: None, min_mem_per_cpu: None, ..reading.clone() };
    let filled = cluster.site(reading).completed(&Request { mem_per_tres: Tres::default(), ..unasked.clone() });
    let is_default = filled.mem_per_tres.for_each_gpu().is_some()
        || (filled.min_mem_per_node, filled.min_mem_per_cpu) == (reading.min_mem_per_node, reading.min_mem_per_cpu);
    let mut request = if is_default { unasked } else { reading.clone() };
    request.cpus_per_task = request.cpus_per_task.filter(|cores| *cores > 1);
    (request != *reading).then_some(request)
}

/// Slurm adds an update's types of GPU to the job's own, though it then shows only the update's.
fn with_cards_of(mut request: Request, before: &Request) -> Request {
    for (list, earlier) in request.gpu_lists_mut().into_iter().zip(before.gpu_lists()) {
        if !list.0.is_empty() && !earlier.cards().is_empty() && list != earlier {
            let both = Tres(format!("{},{}", earlier.0, list.0)).cards();
            list.set_cards(&both, "gres/");
        }
    }
    request
}

fn with_hidden(record: Request, seen: &Request) -> Request {
    let (min_cpus, pn_min_cpus) = (record.min_cpus.max(seen.min_cpus), record.pn_min_cpus.max(seen.pn_min_cpus));
    with_cards_of(Request { min_cpus, pn_min_cpus, ..record }, seen)
}

/// What the job's record may not show at the next update. Slurm can still refuse this one, so the largest counts stay.
fn hidden(change: &Request, job: &Request, seen: &Request) -> Data {
    let mut kept = Request {
        min_cpus: job.min_cpus,
        pn_min_cpus: job.pn_min_cpus,
        cpus_per_task: change.cpus_per_task.max(seen.cpus_per_task),
        num_tasks: change.num_tasks.max(seen.num_tasks),
        ntasks_per_node: change.ntasks_per_node.max(seen.ntasks_per_node),
        ..Request::default()
    };
    for ((list, new), old) in kept.gpu_lists_mut().into_iter().zip(change.gpu_lists()).zip(job.gpu_lists()) {
        *list = if new.0.is_empty() { old } else { new }.clone();
    }
    Data::map(kept.changes(&Request::default()))
}
