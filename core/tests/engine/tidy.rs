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
