//! Ways to take from a job what a search put in, so that an example has only what bears on it.

use allot_base::data::Data;
use allot_model::job::Job;

use super::aspect::{Aspect, EMAIL};

pub(crate) const STEPS: [fn(&mut Job); 12] = [
    |job| job.request.cores = Data::Null,
    |job| job.request.mem = Data::Null,
    |job| (job.request.gpus, job.request.accelerator) = (Data::Null, Data::Null),
    |job| job.request.walltime = Data::Null,
    |job| job.history_tags.clear(),
    |job| job.params = Data::Null,
    |job| job.tool.tool_type = job.tool.tool_type.take().filter(|_| job.tool.uuid.is_some()),
    |job| job.tool.requires_galaxy_python_environment = false,
    |job| job.user.iter_mut().for_each(|user| user.preferences = Data::Null),
    |job| job.user.iter_mut().for_each(|user| user.roles.retain(|role| *role == user.email)),
    |job| _ = Aspect::User.set(job, &EMAIL.into()),
    |job| job.inputs.iter_mut().for_each(|input| input.size = 1 << 30),
];
