//! Python's classes of characters, and the string methods that test or change letter case.

use allot_base::prelude::*;

use crate::script::ops::is_printable;

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The value of a decimal digit of any script in Unicode's basic plane.
pub fn decimal_digit(character: char) -> Option<u32> {
    const ZEROS: [u16; 37] = [
        0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0,
        0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620,
        0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    ];
    ZEROS.iter().map_while(|zero| u32::from(character).checked_sub((*zero).into())).find(|digit| *digit < 10)
}

fn is_digit(character: char) -> bool {
    decimal_digit(character).is_some() || matches!(character, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨')
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() && !character.is_numeric()
}

fn is_cased(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase()
}

/// The `is...` methods.
pub fn test(text: &str, method: &str) -> Option<bool> {
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let any = |test: fn(char) -> bool| text.chars().any(test);
    Some(match method {
        "isalnum" => all(char::is_alphanumeric),
        "isalpha" => all(is_letter),
        "isascii" => text.is_ascii(),
        "isdecimal" => all(|character| decimal_digit(character).is_some()),
        "isdigit" => all(is_digit),
        "isnumeric" => all(char::is_numeric),
        "isspace" => all(is_space),
        "isprintable" => text.chars().all(is_printable),
        "islower" => any(char::is_lowercase) && !any(char::is_uppercase),
        "isupper" => any(char::is_uppercase) && !any(char::is_lowercase),
        "isidentifier" => {
            all(|character| character == '_' || character.is_alphabetic() || decimal_digit(character).is_some())
                && !text.starts_with(is_digit)
        }
        "istitle" => {
            let mut words = text.split(|character| !is_cased(character)).filter(|word| !word.is_empty());
            any(is_cased)
                && words
                    .all(|word| word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase))
        }
        _ => return None,
    })
}

/// The methods that change letter case.
pub fn recase(text: &str, method: &str) -> Option<Str> {
    Some(match method {
        "casefold" if text.is_ascii() => text.to_lowercase().into(),
        "lower" => text.to_lowercase().into(),
        "upper" => text.to_uppercase().into(),
        "casefold" => {
            let fold = |character: char| character.to_uppercase().flat_map(char::to_lowercase);
            text.chars().flat_map(char::to_lowercase).flat_map(fold).collect()
        }
        "capitalize" => capitalize(text).into(),
        "title" => {
            let words = text.split_inclusive(|character| !is_cased(character));
            words.map(capitalize).collect::<String>().into()
        }
        "swapcase" => {
            let mut out = String::new();
            for character in text.chars() {
                if character.is_uppercase() {
                    out.extend(character.to_lowercase())
                } else {
                    out.extend(character.to_uppercase())
                }
            }
            out.into()
        }
        _ => return None,
    })
}

fn capitalize(word: &str) -> String {
    let Some(first) = word.chars().next() else { return String::new() };
    let mut upper = first.to_uppercase();
    let mut out: String = upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)).collect();
    // Lowered as a whole, because a sigma's form depends on what comes before it.
    out.extend(word.to_lowercase().chars().skip(first.to_lowercase().count()));
    out
}
