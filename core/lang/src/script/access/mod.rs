//! What follows a dot: reading and setting attributes, and calling methods, on a value of any type.

mod attribute;
mod method;
mod template;

pub use attribute::{attribute, attribute_names, find_attribute, method_names, set_attribute, type_attribute};
pub use method::{call_method, try_method};
pub use template::format_template;
