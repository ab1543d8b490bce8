//! `typing` and `numbers`: what rule code needs to annotate its functions and to test for a number.

use allot_base::prelude::*;

use super::support::{functions, is_among, left_out, left_out_attribute};
use crate::value::{Class, Module, Object, Operator, Outcome, Runtime, Value};

pub static TYPING: Module = Module {
    name: "typing",
    functions: functions![
        "cast" => |_, args| args.bind("cast", ["typ", "val"], []).map(|([_, value], [])| value.clone()),
        "TypeVar" => |rt, _| rt.object(Hint("TypeVar".into())),
    ],
    classes: &[],
    other: |rt, name| {
        const HINTS: &str = "AbstractSet Annotated Any AnyStr Callable ClassVar Collection Container Counter \
            DefaultDict Deque Dict Final FrozenSet Generator Hashable Iterable Iterator List Literal Mapping Match \
            MutableMapping MutableSequence MutableSet Never NoReturn Optional OrderedDict Pattern Self Sequence Set \
            Sized Text Tuple Type TypeAlias TypeGuard Union";
        const REST: &str = "Generic NamedTuple NewType ParamSpec Protocol TypedDict final get_args get_origin \
                            get_type_hints no_type_check overload runtime_checkable";
        match name {
            "TYPE_CHECKING" => Some(false.into()),
            _ if is_among(HINTS, name) => rt.object(Hint(name.into())).ok(),
            _ => left_out(rt, "typing", REST, name),
        }
    },
};

/// A type hint. Subscripts and unions of it are hints too, and nothing looks inside.
struct Hint(Str);

impl Object for Hint {
    fn class(&self) -> &'static Class {
        static CLASS: Class = Class::new("typing", "_GenericAlias");
        &CLASS
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        left_out_attribute("typing", "__args__ __origin__", name)
    }

    fn item(&self, rt: &mut Runtime, _: &Value) -> Option<Outcome> {
        Some(rt.object(Self(self.0.clone())))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, _: &Value, _: bool) -> Option<Outcome> {
        (operator == Operator::BitOr).then(|| rt.object(Self("Union".into())))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("typing.{}", self.0))
    }
}

pub static NUMBERS: Module = Module {
    name: "numbers",
    functions: &[],
    classes: &[&NUMBER, &COMPLEX, &REAL, &RATIONAL, &INTEGRAL],
    other: |_, _| None,
};

static NUMBER: Class = Class::new("numbers", "Number").admitting(is_real);
static COMPLEX: Class = Class::new("numbers", "Complex").extending(&NUMBER).admitting(is_real);
static REAL: Class = Class::new("numbers", "Real").extending(&COMPLEX).admitting(is_real);
static RATIONAL: Class = Class::new("numbers", "Rational").extending(&REAL).admitting(is_integral);
static INTEGRAL: Class = Class::new("numbers", "Integral").extending(&RATIONAL).admitting(is_integral);

fn is_real(class: &'static Class) -> bool {
    is_integral(class) || (class.module, class.name) == ("builtins", "float")
}

fn is_integral(class: &'static Class) -> bool {
    (class.module, class.name) == ("builtins", "int")
}
