//! The job document that the rules see for a request.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::number;
use allot_model::job::{self, ClusterRequest, Job, Tool, User};

use super::layout::{Holding, Layout};
use super::request::{Request, given, integer};

/// Who submitted a job, and how.
#[derive(Clone, Debug, Default)]
pub struct Submitter {
    pub user: Option<User>,
    pub default_account: Option<String>,
    pub default_qos: Option<String>,
    pub is_batch: bool,
}

pub fn gibibytes(mebibytes: u64) -> Data {
    number(mebibytes as f64 / 1024.0)
}

/// One layout of a request, in amounts.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub layout: Layout,
    pub partition: Option<&'a str>,
    /// Gives the amounts that the rules may change.
    pub asked: Holding,
    /// Gives the totals.
    pub held: Holding,
}

pub fn job(request: &Request, submitter: &Submitter, View { layout, partition, asked, held }: View) -> Job {
    let text = |text: Option<&str>| text.map_or(Data::Null, Data::from);
    // Slurm pays no heed to letter case in these two.
    let folded = |own: &Option<String>, default: &Option<String>| {
        own.as_ref().or(default.as_ref()).map(|name| Str::from(name.to_ascii_lowercase()))
    };
    let account = folded(&request.account, &submitter.default_account);
    let qos = folded(&request.qos, &submitter.default_qos);
    let unless_one =
        |count, own: Option<u64>| if count > 1 || given(own).is_some() { integer(count) } else { Data::Null };
    let params = [
        ("partition", text(request.partition.as_deref().and(partition))),
        ("account", text(account.as_deref())),
        ("qos", text(request.qos.as_ref().and(qos.as_deref()))),
        ("comment", text(request.comment.as_deref())),
        ("constraint", text(request.features.as_deref())),
        ("gres", text(Some(&*request.tres_per_node.0).filter(|list| !list.is_empty()))),
        ("nodes", unless_one(layout.nodes, request.min_nodes)),
        ("tasks", unless_one(asked.tasks, request.num_tasks)),
        ("batch", Data::Bool(submitter.is_batch)),
    ];
    let cluster = ClusterRequest {
        nodes: integer(layout.nodes),
        tasks: integer(asked.tasks),
        total_cores: integer(held.total_cores),
        total_mem: held.total_mem.map_or(Data::Null, gibibytes),
        total_gpus: number(held.total_gpus),
        exclusive: if request.is_exclusive() { Data::Bool(true) } else { Data::Null },
        partition: text(partition),
        account: text(account.as_deref()),
        qos: text(qos.as_deref()),
    };
    Job {
        tool: Tool { id: request.name.as_deref().unwrap_or("unnamed").into(), ..Tool::default() },
        user: submitter.user.clone().map(|user| User { roles: account.into_iter().collect(), ..user }),
        params: Data::map(params.into_iter().filter(|(_, value)| *value != Data::Null)),
        request: job::Request {
            cores: asked.cores.map_or(Data::Null, integer),
            mem: asked.mem.map_or(Data::Null, gibibytes),
            gpus: asked.gpus.map_or(Data::Null, number),
            walltime: asked.minutes.map_or(Data::Null, |minutes| integer(minutes.saturating_mul(60))),
            accelerator: accelerator(request),
            cluster: Some(Box::new(cluster)),
        },
        ..Job::default()
    }
}

/// The types of card that it asks for, as models.
pub fn accelerator(request: &Request) -> Data {
    match &request.gpu_types()[..] {
        [] => Data::Null,
        types => Data::map([("models", Data::list(types.iter().map(|kind| kind.as_str().into())))]),
    }
}
