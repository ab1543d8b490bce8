//! The paths that were public in the first release, and where each name lives now.
//!
//! They keep working, but are hidden from the documentation: most were public only by accident.

pub use allot_authoring::{diff, explain, lint, outline, probe, reference, suite, sweep, tidy};
pub use allot_base::{data, limits, quantity};
pub use allot_clusters::{inventory, nextflow, slurm};
pub use allot_engine::{galaxy, rules};
pub use allot_lang::script::host;
pub use allot_lang::{pattern, value};
pub use allot_model::job;
pub use allot_sizing::{advise, history};

pub mod decide {
    pub use allot_engine::decide::*;
    pub use allot_engine::objects;
}

pub mod gpu {
    pub use allot_engine::decide::Allotment;
    pub use allot_model::gpu::*;
}

pub mod render {
    pub use allot_engine::decide::Rendering;
    pub use allot_engine::render::*;
}

pub mod script {
    pub use allot_lang::script::*;

    pub mod modules {
        pub use allot_engine::galaxy::modules::{ALL, find};
        pub use allot_lang::script::modules::logging;
    }
}

pub mod source {
    pub use allot_base::source::*;
    pub use allot_lang::template::prepare;
}
