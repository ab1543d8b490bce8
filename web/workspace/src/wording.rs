//! The engine's advice in the page's terms. Some of it names the command's flags, which the page lacks.

const ON_THE_PAGE: [(&str, &str); 9] = [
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
    message
}
