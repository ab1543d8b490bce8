- name: an exception names its class, its place, its entry and its rule
  both: true
  rules:
    - |
      tools:
        name: {cores: 1 + corse}
        divide:
          rules:
            - id: ratio
              if: |
                «¦let »none = 0;
                2 > 10 / none
        attribute:
          params:
            spec: "--user \"{tool.id}\" {user.email}"
        index: {cores: "job.input_datasets[0].dataset.get_size()"}
        argument: {cores: helpers.get_input_dataset(job)}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: name}, expect: {status: error, error: NameError, place: {file: 1.yml, line: 2, column: 21}}, says: corse}
    - {job: {tool: divide}, expect: {status: error, error: ZeroDivisionError, place: {line: 8, column: 15}}, says: ratio}
    - {job: {tool: attribute}, expect: {status: error, error: AttributeError, place: {line: 11, column: 36}}, says: attribute}
    - {job: {tool: index}, expect: {status: error, error: IndexError, place: {line: 12}}}
    - {job: {tool: argument}, expect: {status: error, error: TypeError, place: {line: 13, column: 21}}, says: param_name}

- name: a syntax error in a rule fails only the jobs that reach it
  both: true
  rules:
    - |
      tools:
        broken: {rules: [{if: 1 +* 2, cores: 2}]}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: other}, expect: {destination: local}}
    - {job: {tool: broken}, expect: {status: error, error: SyntaxError, place: {line: 2, column: 28}}}

- name: no handler catches a limit, and the next job is decided as usual
  both: true
  tpv: false
  rules:
    - |
      tools:
        recursion:
          cores: |
            «def f(): return f()
            try: f()
            except BaseException: pass¦fn f() { f() }
            try { f() } catch { }»
            1
        memory:
          cores: |
            «text = "a" * 10 ** 12¦let text = ""; text.pad(10 ** 12, "a");»
            1
        pattern: {cores: '«import re; ¦»re.match("(a*)*\\1b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")'}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: recursion}, expect: {status: error, error: LimitExceeded}}
    - {job: {tool: memory}, expect: {status: error, error: LimitExceeded}}
    - {job: {tool: pattern}, expect: {status: error, error: LimitExceeded}}
    - {job: {tool: other}, expect: {destination: local}}

- name: a syntax error in an entry's own keys is refused at load
  both: true
  rules: ["tools:\n  fold:\n    mem: cores *\n"]
  refused: {line: 3}

- name: a template with a lone brace is refused at load
  both: true
  rules: ["tools:\n  fold:\n    params: {a: 'x}'}\n"]
  refused: {line: 3, says: "}"}

- name: a missing parent
  rules: ["tools:\n  base: {}\n  fold:\n    inherits: bsae\n"]
  refused: {line: 4, says: bsae}

- name: a cycle of parents
  rules: ["tools: {a: {inherits: b}, b: {inherits: a}}\n"]
  refused: {line: 1}

- name: a tag of two kinds
  rules: ["tools:\n  fold:\n    scheduling: {require: [gpu], reject: [gpu]}\n"]
  refused: {line: 3, says: gpu}

- name: a rule without a condition
  rules: ["tools:\n  fold:\n    rules:\n      - cores: 2\n"]
  refused: {line: 4, says: if}

- name: a repeated key
  rules: ["tools:\n  fold: {cores: 1}\n  fold: {cores: 2}\n"]
  refused: {line: 3, says: fold}

- name: pools without a store
  rules: ["pools: {cpu: {max_concurrent_cores: 4}}\n"]
  refused: {line: 1, says: pools}

- name: an invalid pattern is refused at load
  tpv: false
  rules: ["tools:\n  '*fold': {cores: 1}\n"]
  refused: {line: 2, says: nothing to repeat}
