//! The parser's errors in the words of someone who writes YAML.

use granit_parser::ErrorKind;

/// What is wrong, and a way forward.
pub(super) fn in_plain_words(kind: &ErrorKind) -> (&'static str, &'static str) {
    use ErrorKind::*;
    const LINE_UP: &str = "line it up with the keys or items that it belongs with";
    const QUOTE: &str = "if this is code or text, put all of it in quotes, or after `|`";
    match kind {
        SimpleKeyExpected | InvalidSimpleKey => (
            "this line is neither `key: value` nor part of the value above",
            "add the colon and a space after it; or if it continues the line above, indent it further",
        ),
        MappingValueNotAllowed | InvalidColonPlacement | MappingKeyNotAllowed => (
            "a key cannot start here, in the middle of a value",
            "is it indented too far, or does the line above lack its colon? Text that contains `: ` needs quotes",
        ),
        ExpectedBlockMappingKey | InvalidIndentation | ExpectedDocumentStart => {
            ("this does not line up with the keys above it", LINE_UP)
        }
        ExpectedBlockSequenceEntry => {
            ("this stands among the items of a list, but is not one", "start it with `- `, or line it up with its keys")
        }
        BlockSequenceEntryNotAllowed => ("a list cannot start here", "put each `- ` item on a line of its own"),
        BlockEntryInFlowCollection | PlainScalarStartsWithDashFlowIndicator => {
            ("a dash cannot start an item inside brackets", "part the items with commas, or remove the brackets")
        }
        ExpectedFlowMappingSeparator => ("a comma or the closing `}` is missing here", QUOTE),
        ExpectedFlowSequenceSeparator => ("a comma or the closing `]` is missing here", QUOTE),
        UnexpectedEofFlowSequence
        | UnexpectedEofFlowMapping
        | UnexpectedEofImplicitFlowMapping
        | UnclosedFlowCollection { .. }
        | InvalidFlowScalarIndent => ("a bracket is never closed", "close it; or if this is code or text, quote it"),
        MisplacedFlowCollectionEnd | MismatchedFlowCollectionEnd { .. } => {
            ("this closing bracket has no opening one to match", QUOTE)
        }
        UnclosedQuotedScalar | DocumentIndicatorInQuotedScalar | InvalidQuotedScalarIndent => {
            ("a quote is never closed", "close it; a value that goes on to another line must be indented there")
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            ("the value goes on after its closing quote", QUOTE)
        }
        UnknownQuotedScalarEscape
        | InvalidQuotedScalarHexEscape
        | InvalidLowSurrogateHexEscape
        | InvalidLowSurrogate
        | MissingLowSurrogate
        | UnpairedLowSurrogate
        | InvalidUnicodeEscape => (
            "inside double quotes a backslash starts an escape, and this is not one",
            "use single quotes, or write the backslash twice",
        ),
        UnknownAnchor | MissingAnchorOrAliasName => {
            ("`*name` repeats a value that `&name` marks earlier, and this names none", QUOTE)
        }
        TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar => {
            ("a tab cannot stand here", "use spaces")
        }
        InvalidBlockEntryWhitespace | InvalidMappingValueWhitespace | FlowMappingValueAdjacentCollection => {
            ("a space is missing after the colon or dash", "add one")
        }
        CommentNotSeparated => ("a comment needs a space before its `#`", "add one"),
        CommentInterceptedScalar => ("a comment interrupts a value of several lines", "put the value after `|`"),
        InvalidBlockScalarHeader | ZeroBlockScalarIndent => {
            ("nothing but a comment may follow `|` or `>` on its line", "start the text on the next line, indented")
        }
        InvalidBlockScalarIndent => ("this line is indented less than the first one after `|` or `>`", LINE_UP),
        ExpectedNodeContent => ("a value is missing here, or starts with a mark that YAML keeps for itself", QUOTE),
        UnexpectedCharacter { .. } => ("a value cannot start with this character, or hold it, without quotes", QUOTE),
        BomInsideDocument => ("an invisible byte order mark stands here", "remove it; joining files leaves one"),
        RecursionLimitExceeded => ("this is nested too deeply", "flatten it"),
        _ => ("this cannot be read as YAML", QUOTE),
    }
}
