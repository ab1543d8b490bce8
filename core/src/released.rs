//! The paths that were public in the first release, and where each name lives now.
//!
//! They keep working, but are hidden from the documentation: most were public only by accident.

pub use allot_authoring::{diff, explain, lint, outline, probe, reference, suite, sweep, tidy};
pub use allot_base::{data, limits, quantity};
pub use allot_clusters::{inventory, nextflow, slurm};
pub use allot_engine::{galaxy, rules};
pub use allot_lang::pattern;
pub use allot_lang::script::host;
pub use allot_model::job;
pub use allot_sizing::{advise, history};

pub mod decide {
    pub use allot_engine::decide::{ObservedValue as Seen, *};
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

    pub mod builtins {
        pub use allot_lang::script::builtins::*;
        pub use allot_lang::script::classes;
    }

    pub mod methods {
        pub use allot_lang::script::access::{method_names as names, try_method as call, type_attribute as attribute};
        pub use allot_lang::script::methods::*;
        pub use allot_lang::script::ops::{operate, operate_in_place};
    }

    pub mod modules {
        pub use allot_engine::galaxy::modules::{ALL, find};
        pub use allot_lang::script::modules::logging;
    }

    pub mod ops {
        pub use allot_lang::script::access::*;
        pub use allot_lang::script::builtins::{is_instance, is_subclass};
        pub use allot_lang::script::classes::class_of;
        pub use allot_lang::script::methods::bytes;
        pub use allot_lang::script::ops::*;
    }

    pub mod python {
        pub use allot_lang::script::python::*;

        pub mod ast {
            pub use allot_lang::script::python::Node;
            pub use allot_lang::script::python::ast::*;
        }
    }
}

pub mod source {
    pub use allot_base::source::*;
    pub use allot_lang::template::prepare;
}

pub mod value {
    pub use allot_lang::value::{Predefined as Given, *};
}
