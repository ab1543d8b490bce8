//! The engine's sentences in the page's terms.

use allot_core::quantity::format_amount;

/// Some of the engine's advice names the command's flags, which the page lacks.
const ON_THE_PAGE: [(&str, &str); 10] = [
    ("give it with `--job-conf`", "add the rule files that it names, or paste those rules as a file"),
    ("in a file of variables, with `--vars`", "in a file of variables, such as vars.yml, and add that file"),
    ("or let `--update` do it", "or press Expect the new decisions"),
    ("name it with `--unnamed TOOL`", "name it under Tool of unnamed jobs"),
    ("use `--include NAME`", "list it under Job names that are one tool"),
    ("`allot lint --list` has them all", "each finding shows its own code"),
    ("pipe it in: `bzcat FILE | allot advise --history -`", "unpack it with `bunzip2`, and add it again"),
    ("pipe it in: `xzcat FILE | allot advise --history -`", "unpack it with `unxz`, and add it again"),
    ("pipe it in: `zstdcat FILE | allot advise --history -`", "unpack it with `unzstd`, and add it again"),
    ("`allot advise --galaxy-sql` prints", "in a terminal, `allot advise --galaxy-sql` prints"),
];

pub fn for_page(message: &str) -> String {
    let mut message = message.to_owned();
    if message.contains("--") {
        ON_THE_PAGE.iter().for_each(|(flag, words)| message = message.replace(flag, words));
    }
    match message.split_once(" (--seed ").and_then(|(before, rest)| Some([before, rest.split_once(')')?.1])) {
        Some(around) => around.concat(),
        None => message,
    }
}

/// A comparison such as `48 -> 6.412999999709427` with its numbers rounded, unless two of them would then look alike.
pub fn with_short_numbers(sentence: &str) -> String {
    let mut seen: Vec<(String, &str)> = Vec::new();
    let words = sentence.split(' ').map(|word| {
        let written = word.trim_end_matches([',', ';', ')']);
        let Ok(number) = written.parse::<f64>() else { return word.to_owned() };
        let is_long = written.split_once('.').is_some_and(|(_, decimals)| decimals.len() > 6);
        let short = if is_long { format_amount(number) } else { written.to_owned() };
        seen.push((short.clone(), written));
        short + &word[written.len()..]
    });
    let rounded = words.collect::<Vec<_>>().join(" ");
    let hides_a_change = seen.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
    if hides_a_change { sentence.to_owned() } else { rounded }
}
