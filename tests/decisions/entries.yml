- name: keys are patterns that match from the start, and later entries win
  both: true
  rules:
    - |
      tools:
        shed.org/repos/.*: {cores: 2, mem: cores * 4}
        .*/bwa/.*: {cores: 8}
        fold: {cores: 3}
        exact$: {cores: 5}
        (?i)(?!tiny)\w+_GPU: {gpus: 1}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: shed.org/repos/lab/bwa/bwa/1.0}, expect: {destination: local, runner: local, cores: 8, mem: 32, gpus: null}}
    - {job: {tool: shedXorg/repos/lab/cat/cat/1.0}, expect: {cores: 2, mem: 8}}
    - {job: {tool: folder}, expect: {cores: 3}}
    - {job: {tool: unfold}, expect: {cores: null, mem: null, env: [], params: {}, resubmit: [], tags: []}}
    - {job: {tool: exact}, expect: {cores: 5}}
    - {job: {tool: exactly}, expect: {cores: null}}
    - {job: {tool: Train_gpu}, expect: {gpus: 1}}
    - {job: {tool: tiny_gpu}, expect: {gpus: null}}

- name: the default entry is under every match, in each section
  both: true
  rules:
    - |
      global: {default_inherits: base}
      tools:
        base: {abstract: true, cores: 1, mem: cores * 3.5, params: {from: tools}}
        wide: {cores: 4}
      users:
        base: {abstract: true, env: {WHO: "{user.username}"}}
      destinations:
        base: {abstract: true, runner: slurm, params: {spec: "-c {cores}"}}
        batch: {}
  jobs:
    - {job: {tool: other}, expect: {runner: slurm, cores: 1, mem: 3.5, env: [], params: {from: tools, spec: -c 1}, candidates: [batch]}}
    - {job: {tool: wide, user: ann@example.org}, expect: {mem: 14.0, env: [{name: WHO, value: ann}]}}
    - {job: {tool: basecaller}, expect: {status: refused}, says: abstract}

- name: inherits follows a chain, in any order
  both: true
  rules:
    - |
      tools:
        leaf: {inherits: _middle, gpus: 1, abstract: false}
        _middle: {inherits: _root, abstract: true, cores: 4, params: {b: middle}}
        _root: {abstract: true, cores: 1, mem: cores * 2, params: {a: root, b: root}}
      destinations:
        _cluster: {abstract: true, runner: slurm, max_accepted_cores: 2}
        small: {inherits: _cluster}
        large: {inherits: _cluster, max_accepted_cores: 64}
  jobs:
    - {job: {tool: leaf}, expect: {candidates: [large], runner: slurm, cores: 4, mem: 8, gpus: 1, params: {a: root, b: middle}}}

- name: a user is over a role, which is over a tool, and only the first matching role counts
  both: true
  rules:
    - |
      tools:
        fold: {cores: 2, mem: 2, gpus: 1}
      roles:
        alpha: {cores: 4, mem: 7}
        beta: {gpus: 2}
      users:
        ann@example.org: {cores: 30}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold, user: {email: ann@example.org, roles: [x, alpha, beta]}}, expect: {cores: 30, mem: 7, gpus: 1}}
    - {job: {tool: fold, user: {email: bo@example.org, roles: [beta, alpha]}}, expect: {cores: 2, mem: 2, gpus: 2}}
    - {job: {tool: fold, user: ann@example.org.uk}, expect: {cores: 30}}

- name: a default role entry takes the first role, whichever it is
  rules:
    - |
      global: {default_inherits: default}
      roles:
        default: {abstract: true, mem: 1}
        power: {mem: 64}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t, user: {email: a@example.org, roles: [a@example.org, power]}}, expect: {mem: 1}}
    - {job: {tool: t, user: {email: a@example.org, roles: [power]}}, expect: {mem: 64}}

- name: a later file changes an entry key by key, and moves it to the end
  both: true
  rules:
    - |
      global: {default_inherits: default, context: {factor: 2, site: one}}
      tools:
        default: {abstract: true, mem: cores * factor}
        al.*: {cores: 2, params: {a: "{site}"}, rules: [{id: big, if: input_size > 1, cores: 16, gpus: 1}]}
        align: {cores: 6}
      destinations:
        first: {runner: slurm}
        second: {runner: local}
    - |
      global: {context: {factor: 3}}
      tools:
        al.*: {params: {b: two}, rules: [{id: big, if: input_size > 3, cores: 12}]}
      destinations:
        first: {tags: [moved]}
  jobs:
    - {job: {tool: align, inputs: [{size: 2147483648}]}, expect: {cores: 2, mem: 6, params: {a: one, b: two}, candidates: [second, first]}}
    - {job: {tool: align, inputs: [{size: 4294967296}]}, expect: {cores: 12, gpus: 1}}

- name: files of different languages layer together
  tpv: false
  rules:
    - |
      global: {context: {sizes: {small: 2, large: 8}}}
      tools:
        fold:
          cores: sizes['large'] if input_size > 1 else sizes['small']
          params: {python: "{'-'.join(str(n) for n in range(cores))}"}
          rules: [{id: mark, if: not user, params: {guest: "{7 / 2}"}}]
      destinations: {local: {runner: local}}
    - |
      global: {language: rhai}
      tools:
        fold:
          mem: if cores > sizes.small { 64 } else { 7 / 2 }
          params: {rhai: "{`${cores}c`}"}
          rules:
            - {id: mark, if: user == () || user.email.ends_with(".edu")}
            - {if: true, execute: 'entity.params.made = "{7 / 2}";'}
  jobs:
    - {job: {tool: fold, user: a@b.edu}, expect: {cores: 2, mem: 3, params: {python: 0-1, rhai: 2c, guest: "3.5", made: "3"}}}

- name: context comes from global, then entries, then the destination
  both: true
  rules:
    - |
      global: {context: {a: global, b: global, c: global, limits: {cores: [1, 5]}}}
      tools:
        fold: {context: {b: tool, c: tool}, cores: 'limits["cores"][1]', params: {seen: "{a} {b} {c}"}}
      destinations: {local: {runner: local, context: {c: destination}}}
  jobs:
    - {job: {tool: fold}, expect: {cores: 5, params: {seen: global tool destination}}}

- name: a tool's own requirements are over the default entry and under its entry
  both: true
  rules:
    - |
      global: {default_inherits: default}
      tools:
        default: {abstract: true, cores: 1, mem: 1}
        listed: {cores: 32}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: {id: t, requirements: {cores_min: 4, ram_min: 1536, cuda_device_count_min: 1}}}, expect: {cores: 4.0, mem: 1.5, gpus: 1.0}}
    - {job: {tool: {id: listed, requirements: {cores_min: 4, cores_max: 8}}}, expect: {cores: 8.0, mem: 1}}

- name: a request is over the default entry and under a matching entry
  both: true
  tpv: false
  rules:
    - |
      global: {default_inherits: default}
      tools:
        default: {abstract: true, cores: 1, mem: 1}
        capped: {mem: "min(job.request.mem, 8)"}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t, request: {cores: 6}}, expect: {cores: 6, mem: 1}}
    - {job: {tool: capped, request: {cores: 6, mem: 12 GiB}}, expect: {cores: 6, mem: 8}}

- name: a user-defined tool goes by its uuid, and only where it is accepted
  rules:
    - |
      tools:
        fold: {cores: 64}
        user_defined-.*: {cores: 1}
      destinations:
        local: {runner: local}
        sandbox: {runner: slurm, scheduling: {accept: [tool_type_user_defined]}}
  jobs:
    - {job: {tool: {id: fold, type: user_defined, uuid: abc}}, expect: {cores: 1, candidates: [sandbox]}}

- name: anchors, merge keys and YAML 1.2 scalars
  rules:
    - |
      tools:
        a: &usual {cores: 0x10, mem: 1e1, params: {flag: yes, none: ~}}
        b:
          <<: *usual
          mem: >-
            cores
            + 1
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: a}, expect: {cores: 16, mem: 10.0, params: {flag: "yes", none: null}}}
    - {job: {tool: b}, expect: {cores: 16, mem: 17}}
