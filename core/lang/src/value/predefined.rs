//! The variables that a decision sets itself, such as `tool` and `cores`.

macro_rules! predefined {
    ($($variant:ident $name:literal)*) => {
        /// A variable that the decision itself sets.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Predefined {
            $($variant),*
        }

        impl Predefined {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Option<Self> {
                let all = [$(Self::$variant),*];
                Self::NAMES.iter().position(|known| *known == name).map(|index| all[index])
            }
        }
    };
}

predefined! {
    Tool "tool" User "user" Job "job" App "app" JobWrapper "job_wrapper" ResourceParams "resource_params"
    Invocation "workflow_invocation_uuid" Mapper "mapper" Entity "entity" This "self"
    MinGpus "min_gpus" MinCores "min_cores" MinMem "min_mem" MaxGpus "max_gpus" MaxCores "max_cores" MaxMem "max_mem"
    Gpus "gpus" Cores "cores" Mem "mem" Candidates "candidate_destinations"
    Walltime "walltime" Exclusive "exclusive" Queue "queue" Accelerator "accelerator" Render "render"
    Env "env" Params "params" Resubmit "resubmit" DestinationName "dest_name"
}

impl Predefined {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
