//! `fmt`.

use allot_core::tidy::tidy;

const UNTIDY: &str = r#"# About the file.
---
destinations:
    b:   {runner: slurm}
    a:
        params:
            z: "one,
               two"
            a: 1
        runner:    local   # beside
tools:


    # Above the entry.
    zeta.*:
        rules:
        -   mem: 9
            # Above the condition.
            if: |
                  if user:

                      pass
                  True
        -
            fail: |+
              Kept

            if: false
        mem: 5
        cores: [
          1
        ]
        # gpus: 1

#   switched: off
    a.*: {}
"#;

const TIDY: &str = r#"# About the file.
---
tools:
  # Above the entry.
  zeta.*:
    cores: [
      1
    ]
    # gpus: 1
    mem: 5
    rules:
      # Above the condition.
      - if: |
          if user:

              pass
          True
        mem: 9
      - if: false
        fail: |+
          Kept

#   switched: off
  a.*: {}

destinations:
  b: {runner: slurm}
  a:
    runner: local   # beside
    params:
      z: "one,
        two"
      a: 1
"#;

#[test]
fn layout_and_key_order_change_and_nothing_else() {
    assert_eq!(tidy("a.yml", UNTIDY).unwrap(), TIDY);
    assert_eq!(tidy("a.yml", TIDY).unwrap(), TIDY);
}

#[test]
fn line_endings_are_kept() {
    assert_eq!(tidy("a.yml", &UNTIDY.replace('\n', "\r\n")).unwrap(), TIDY.replace('\n', "\r\n"));
}

#[test]
fn an_alias_stays_below_its_anchor() {
    let text =
        "destinations:\n  a: &base\n    runner: local\n\ntools:\n  b:\n    <<: *base\n    cores: 1\n    mem: 2\n";
    assert_eq!(tidy("a.yml", &text.replace("cores: 1\n    mem: 2", "mem: 2\n    cores: 1")).unwrap(), text);
}

#[test]
fn rare_forms_of_yaml_keep_their_meaning() {
    for text in [
        "",
        "# only a comment\n",
        "{tools: {a: {mem: 1}}}\n",
        "tools:\n  a:\n    mem: |2\n        1\n      + 2\n",
        "tools:\n  a:\n    mem: >-\n      1\n      # not a comment\n    env:\n      - - x\n        - |\n          y\n",
        "tools:\n  'a: b':\n    mem:\n      1 +\n      2\n...\n",
    ] {
        assert_eq!(tidy("a.yml", text).unwrap(), text);
    }
}

#[test]
fn what_cannot_be_tidied_is_refused() {
    assert_eq!(tidy("a.yml", "tools: [").unwrap_err()[0].code, "yaml-syntax");
    assert_eq!(tidy("a.yml.j2", "tools: {}").unwrap_err()[0].message, "a template cannot be tidied");
}

/// Each case is an entry's body before and after.
fn assert_bodies(cases: &[(&str, &str)]) {
    let file = |body: &str| {
        format!("tools:\n  fold:\n    {}\n  sort: {{}}\n", body.replace('\n', "\n    ")).replace("    \n", "\n")
    };
    for (before, after) in cases {
        assert_eq!(tidy("a.yml", &file(before)).unwrap(), file(after));
        assert_eq!(tidy("a.yml", &file(after)).unwrap(), file(after));
    }
}

#[test]
fn a_noqa_silences_what_it_did() {
    let rule = "rules:\n  - mem: 1  # noqa\n    if: true";
    let own_line = "rules:\n  -\n    # noqa\n    if: true\n    mem: 1";
    assert_bodies(&[
        (
            "# Ours.\n# noqa: T104\n# Measured.\nmem: 8\ncores: 2",
            "# Ours.\n# noqa: T104\ncores: 2\n# Measured.\nmem: 8",
        ),
        ("mem: 8\n# noqa: T103\ncores: x", "cores: x  # noqa: T103\nmem: 8"),
        ("mem: 8\n# noqa\ncores: 1 +\n  2", "mem: 8\n# noqa\ncores: 1 +\n  2"),
        ("env:\n  A: b\n  # noqa\nmem: 8\ncores: 1", "cores: 1\n# noqa\nmem: 8\nenv:\n  A: b"),
        ("rules:\n  - mem: 1\n    if: x  # noqa", "rules:\n  - mem: 1\n    if: x  # noqa"),
        (rule, rule),
        (own_line, own_line),
    ]);
}

#[test]
fn a_comment_stays_with_what_it_describes() {
    assert_bodies(&[
        (
            "mem: 8  # Measured on\n        # the big node.\ncores: 2",
            "cores: 2\nmem: 8  # Measured on\n        # the big node.",
        ),
        ("# About the tool.\n\nmem: 8\ncores: 2", "# About the tool.\n\ncores: 2\nmem: 8"),
        ("mem: 8\n# It was 16.\n\ncores: 2\nenv: {}", "cores: 2\nmem: 8\n# It was 16.\n\nenv: {}"),
        ("rules:\n- if: x\n  # More to come.\ncores: 2", "cores: 2\nrules:\n  - if: x\n    # More to come."),
    ]);
    let (first, second) = ("destinations:\n  a: {}\n", "tools:\n  b: {}\n");
    for (head, after) in [
        ("# Our destinations.\n", format!("{second}\n# Our destinations.\n{first}")),
        ("# The site.\n\n# The machines.\n", format!("# The site.\n\n{second}\n# The machines.\n{first}")),
        ("# Copyright 2026.\n", format!("# Copyright 2026.\n{second}\n{first}")),
        ("# In the basement.\n", format!("# In the basement.\n{first}\n{second}")),
        ("# noqa\n", format!("# noqa\n{first}\n{second}")),
    ] {
        assert_eq!(tidy("a.yml", &format!("{head}{first}{second}")).unwrap(), after);
    }
}
