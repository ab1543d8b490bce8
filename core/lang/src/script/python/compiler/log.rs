//! Calls that write to a log. Mostly nobody reads it, and then the message is not made.

use core::ops::Range;

use super::constant::fold_text;
use super::state::Compiler;
use crate::script::modules::logging;
use crate::script::python::ast::{Constant, Expr, ExprKind, Piece};
use crate::script::python::code::{DataOp, Shortcut, Temp};
use crate::script::python::errors::Parsed;
use crate::value::Value;

/// The like of `log.info(f"...")`.
pub(super) struct Message<'a> {
    function: &'a Expr,
    argument: &'a Expr,
    level: i64,
    pieces: &'a [Piece],
}

impl<'a> Message<'a> {
    pub fn of(function: &'a Expr, positional: &'a [Expr]) -> Option<Self> {
        let (ExprKind::Attribute { name, .. }, [argument]) = (&function.kind, positional) else { return None };
        let has_field_in_format =
            |piece: &Piece| matches!(piece, Piece::Field { spec, .. } if fold_text(spec).is_none());
        let pieces = match &argument.kind {
            ExprKind::Constant(Constant::Str(_)) => &[][..],
            ExprKind::FString(pieces) if !pieces.iter().any(has_field_in_format) => pieces,
            _ => return None,
        };
        Some(Self { function, argument, level: logging::level_of(&name.text)?, pieces })
    }
}

fn suits_any_number(spec: &Value) -> bool {
    matches!(spec.as_str().map(str::as_bytes), Some([b'.', b'0'..=b'9', b'f']))
}

impl Compiler {
    pub(super) fn log(&mut self, message: Message, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let Message { function, argument, level, pieces } = message;
        let unheard = |logger| Shortcut::Unheard { logger, level };
        self.call_or((function, argument), &unheard, &mut |compiler| compiler.fields_alone(pieces, to), to, range)
    }

    /// A message's fields can still fail or change something, but need no text.
    fn fields_alone(&mut self, pieces: &[Piece], to: Temp) -> Parsed<()> {
        for piece in pieces {
            let Piece::Field { value, conversion, spec } = piece else { continue };
            self.expression(value, to)?;
            if let Some(spec) = fold_text(spec).filter(|_| !spec.is_empty()) {
                let next = self.label();
                if conversion.is_none() && suits_any_number(&spec) {
                    self.shortcut(Shortcut::Number(to), next, &value.range);
                }
                let spec = Some(self.constant(spec));
                self.data(DataOp::Format { value: to, conversion: *conversion, spec }, &value.range);
                self.place(next);
            }
        }
        self.set_constant(to, Value::None);
        Ok(())
    }
}
