//! TPV's own objects as rule code reads and changes them: entities, tags and the mapper.

mod capture;
mod entity;
mod mapper;
mod tag;
mod tag_set;

pub use capture::Author;
pub use entity::{EntityObject, attributes_of};
pub use mapper::Mapper;

use allot_lang::value::{Module, Value, exceptions};

pub static ENTITIES: Module = Module {
    name: "tpv.core.entities",
    functions: &[],
    classes: &[
        &tag::TAG,
        &tag::TAG_TYPE,
        &tag_set::SCHEDULING_TAGS,
        &entity::ENTITY,
        &entity::WITH_RULES,
        &entity::RULE,
        &entity::POOL,
        &entity::TOOL,
        &entity::ROLE,
        &entity::USER,
        &entity::DESTINATION,
    ],
    other: |_, name| exceptions::TPV.iter().find(|class| class.name == name).map(|class| Value::Class(class)),
};
