//! The kinds of object that a job document becomes, and the names that each has. None of this needs a job.

use allot_lang::value::Class;

use super::real_names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tool,
    DynamicTool,
    Requirement,
    User,
    Role,
    Job,
    Request,
    History,
    Tag,
    Parameter,
    /// An item of `job.input_datasets`.
    Input,
    /// An input's dataset in its history.
    Dataset,
    /// The stored file behind a dataset.
    File,
}

struct Shape {
    class: Class,
    /// Starts its keys in `answers`.
    label: &'static str,
    attributes: &'static [&'static str],
    methods: &'static [&'static str],
    real_names: &'static str,
}

const MODEL: &str = "galaxy.model";

/// In the order of [`Kind`].
static SHAPES: [Shape; 13] = [
    Shape {
        class: Class::new("galaxy.tools", "Tool"),
        label: "tool",
        attributes: &[
            "id",
            "old_id",
            "version",
            "tool_type",
            "dynamic_tool",
            "requires_galaxy_python_environment",
            "resource_requirements",
        ],
        methods: &["params_from_strings", "get_param_values"],
        real_names: real_names::TOOL,
    },
    Shape {
        class: Class::new(MODEL, "DynamicTool"),
        label: "tool.dynamic_tool",
        attributes: &["uuid"],
        methods: &[],
        real_names: real_names::DYNAMIC_TOOL,
    },
    Shape {
        class: Class::new("galaxy.tool_util.deps.requirements", "ResourceRequirement"),
        label: "requirement",
        attributes: &["resource_type"],
        methods: &["get_value"],
        real_names: real_names::REQUIREMENT,
    },
    Shape {
        class: Class::new(MODEL, "User"),
        label: "user",
        attributes: &["id", "email", "username", "extra_preferences"],
        methods: &["all_roles"],
        real_names: real_names::USER,
    },
    Shape {
        class: Class::new(MODEL, "Role"),
        label: "role",
        attributes: &["name", "deleted"],
        methods: &[],
        real_names: real_names::ROLE,
    },
    Shape {
        class: Class::new(MODEL, "Job"),
        label: "job",
        attributes: &[
            "id",
            "state",
            "user",
            "tool_id",
            "tool_version",
            "request",
            "destination_params",
            "input_datasets",
            "input_library_datasets",
            "history",
            "parameters",
        ],
        methods: &["get_param_values"],
        real_names: real_names::JOB,
    },
    Shape {
        class: Class::new("allot", "Request"),
        label: "job.request",
        attributes: &[
            "cores",
            "mem",
            "gpus",
            "walltime",
            "accelerator",
            "nodes",
            "tasks",
            "total_cores",
            "total_mem",
            "total_gpus",
            "exclusive",
            "partition",
            "account",
            "qos",
        ],
        methods: &[],
        real_names: "",
    },
    Shape {
        class: Class::new(MODEL, "History"),
        label: "job.history",
        attributes: &["tags"],
        methods: &[],
        real_names: real_names::HISTORY,
    },
    Shape {
        class: Class::new(MODEL, "HistoryTagAssociation"),
        label: "tag",
        attributes: &["user_tname", "user_value"],
        methods: &[],
        real_names: real_names::TAG,
    },
    Shape {
        class: Class::new(MODEL, "JobParameter"),
        label: "parameter",
        attributes: &["name", "value"],
        methods: &[],
        real_names: real_names::PARAMETER,
    },
    Shape {
        class: Class::new(MODEL, "JobToInputDatasetAssociation"),
        label: "input",
        attributes: &["name", "dataset"],
        methods: &[],
        real_names: real_names::INPUT,
    },
    Shape {
        class: Class::new(MODEL, "HistoryDatasetAssociation"),
        label: "dataset",
        attributes: &["name", "dataset", "extension", "ext", "metadata"],
        methods: &["get_size"],
        real_names: real_names::DATASET,
    },
    Shape {
        class: Class::new(MODEL, "Dataset"),
        label: "dataset.dataset",
        attributes: &["id", "file_size", "object_store_id"],
        methods: &["get_size"],
        real_names: real_names::FILE,
    },
];

impl Kind {
    fn shape(self) -> &'static Shape {
        &SHAPES[self as usize]
    }

    /// The kind of the variable with this name.
    pub fn of_variable(name: &str) -> Option<Self> {
        [Self::Tool, Self::User, Self::Job].into_iter().find(|kind| kind.label() == name)
    }

    pub fn class(self) -> &'static Class {
        &self.shape().class
    }

    pub fn label(self) -> &'static str {
        self.shape().label
    }

    /// The data attributes that a job document provides.
    pub fn attributes(self) -> &'static [&'static str] {
        self.shape().attributes
    }

    pub fn methods(self) -> &'static [&'static str] {
        self.shape().methods
    }

    /// Every public name of Galaxy's own class. Those that a job document does not provide need the host.
    pub fn real_names(self) -> impl Iterator<Item = &'static str> {
        self.shape().real_names.split_ascii_whitespace()
    }

    /// The names that exist, with or without a host. The document's own come first.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.attributes().iter().chain(self.methods()).copied().chain(self.real_names())
    }

    /// The kind of an attribute that is itself an object.
    pub fn member(self, name: &str) -> Option<Self> {
        Some(match (self, name) {
            (Self::Tool, "dynamic_tool") => Self::DynamicTool,
            (Self::Job, "user") => Self::User,
            (Self::Job, "request") => Self::Request,
            (Self::Job, "history") => Self::History,
            (Self::Input, "dataset") => Self::Dataset,
            (Self::Dataset, "dataset") => Self::File,
            _ => return None,
        })
    }

    /// The kind of the items of an attribute, or of a method's result, that is a list of objects.
    pub fn items(self, name: &str) -> Option<Self> {
        Some(match (self, name) {
            (Self::Tool, "resource_requirements") => Self::Requirement,
            (Self::User, "all_roles") => Self::Role,
            (Self::Job, "input_datasets") => Self::Input,
            (Self::Job, "parameters") => Self::Parameter,
            (Self::History, "tags") => Self::Tag,
            _ => return None,
        })
    }
}
