//! Asking what a value is, copying it, and making one from a Rust value.

use core::any::Any;

use allot_base::prelude::*;

use super::types::{Object, Value};

impl Value {
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    #[inline]
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::None | Self::Bool(_) | Self::Int(_) | Self::Float(_))
    }

    /// Whether dropping it may free something.
    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        !self.is_scalar() && !matches!(self, Self::Function(_) | Self::Class(_) | Self::Module(_))
    }

    /// The same as `*self = value`, but quicker where the old value has nothing to free.
    #[inline(always)]
    pub fn overwrite(&mut self, value: Self) {
        if self.is_counted() { *self = value } else { core::mem::forget(core::mem::replace(self, value)) }
    }

    /// The same as `clone`, but always inlined.
    #[inline(always)]
    pub fn clone_inline(&self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Int(number) => Self::Int(*number),
            Self::Float(number) => Self::Float(*number),
            Self::Function(function) => Self::Function(function),
            Self::Class(class) => Self::Class(class),
            Self::Module(module) => Self::Module(module),
            Self::Str(text) => Self::Str(text.clone()),
            Self::List(items) => Self::List(items.clone()),
            Self::Tuple(items) => Self::Tuple(items.clone()),
            Self::Dict(dict) => Self::Dict(dict.clone()),
            Self::Set(set) => Self::Set(set.clone()),
            Self::Exception(exception) => Self::Exception(exception.clone()),
            Self::Object(object) => Self::Object(object.clone()),
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(_) | Self::Tuple(_) | Self::Dict(_) | Self::Set(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The number that a bool, int or float stands for.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Bool(flag) => Some(f64::from(u8::from(flag))),
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn downcast<T: Object>(&self) -> Option<&T> {
        if let Self::Object(object) = self { (&**object as &dyn Any).downcast_ref() } else { None }
    }

    pub fn downcast_rc<T: Object>(&self) -> Option<Rc<T>> {
        if let Self::Object(object) = self { (object.clone() as Rc<dyn Any>).downcast().ok() } else { None }
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        self.clone_inline()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<Str> for Value {
    fn from(text: Str) -> Self {
        Self::Str(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
