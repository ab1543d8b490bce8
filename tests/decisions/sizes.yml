- name: gpus, then cores, then mem, each clamped before the next reads it
  both: true
  rules:
    - |
      tools:
        train: {gpus: 8, cores: gpus * 10, mem: cores * 2, max_gpus: 2, max_cores: 16, min_mem: 40}
        tiny: {cores: 1, min_cores: 4, mem: 9, min_mem: 8, max_mem: min_mem - 2}
        unset: {min_cores: 4}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: train}, expect: {gpus: 2, cores: 16, mem: 40}}
    - {job: {tool: tiny}, expect: {cores: 4, mem: 6}}
    - {job: {tool: unset}, expect: {cores: null}}

- name: a destination accepts by the request, then clamps it and works it out again
  both: true
  rules:
    - |
      tools:
        .*: {cores: "«int(input_size)¦input_size.to_int()»", mem: cores * 4}
      destinations:
        small: {runner: local, max_accepted_cores: 2}
        medium: {runner: slurm, min_accepted_cores: 3, max_accepted_mem: 32, max_cores: 4}
        fixed: {runner: slurm, min_accepted_mem: 64, max_accepted_cores: 16, cores: 1}
  jobs:
    - {job: {tool: t, inputs: [{size: 2147483648}]}, expect: {candidates: [small], cores: 2, mem: 8}}
    - {job: {tool: t, inputs: [{size: 8589934592}]}, expect: {candidates: [medium], cores: 4, mem: 16}}
    - {job: {tool: t, inputs: [{size: 17179869184}]}, expect: {candidates: [fixed], cores: 1, mem: 4}}
    - {job: {tool: t, inputs: [{size: 34359738368}]}, expect: {status: no_destination}, says: fixed}

- name: a clamp of zero is no clamp, and an unset size passes any bound
  both: true
  rules:
    - |
      tools:
        train: {gpus: 2}
      destinations: {gpu: {runner: slurm, max_gpus: 0, min_accepted_gpus: 1}}
  jobs:
    - {job: {tool: train}, expect: {gpus: 2}}
    - {job: {tool: other}, expect: {destination: gpu, gpus: null}}

- name: a size may be several lines of code
  both: true
  rules:
    - |
      tools:
        fold:
          mem: |
            «import math
            sequences = job.input_datasets[0].dataset.metadata.sequences or 1¦let first = job.input_datasets[0].dataset;
            let sequences = first.metadata.sequences ?? 1;»
            math.ceil(sequences * 0.3)
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold, inputs: [{metadata: {sequences: 12}}]}, expect: {mem: 4}}
    - {job: {tool: fold, inputs: [{size: 1}]}, expect: {mem: 1}}

- name: sizes that make no sense are errors, and numeric text is a number
  both: true
  tpv: false
  rules:
    - |
      tools:
        negative: {cores: 1 - 2}
        endless: {mem: 1.0e308 * 10.0}
        text: {cores: '"4"'}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: negative}, expect: {status: error, place: {line: 2}}}
    - {job: {tool: endless}, expect: {status: error, place: {line: 3}}}
    - {job: {tool: text}, expect: {cores: 4}}

- name: env merges by name, params by key, and each text in them is a template
  both: true
  rules:
    - |
      tools:
        .*:
          cores: 2
          mem: 7.5
          env: {THREADS: "{cores}", TMP: /tmp, FLAG: true}
          params: {spec: "{mem * 1024:.0f}M", keep: 3, deep: {list: ["{cores:03}", 1.5]}, shell: "${{HOME}}"}
        fold:
          env: [{execute: "module load {tool.id}"}, {name: TMP, value: /scratch}]
      destinations:
        batch:
          runner: slurm
          destination_name_override: batch_{cores}c
          tags: ["pool_{cores}"]
          env: [{file: /etc/site}]
          params: {keep: 4}
          resubmit: {again: {condition: memory_limit_reached, destination: "more_than_{mem}"}}
  jobs:
    - job: {tool: fold}
      expect:
        destination: batch_2c
        candidates: [batch]
        tags: [pool_2]
        env:
          - {name: THREADS, value: "2"}
          - {name: TMP, value: /scratch}
          - {name: FLAG, value: "True"}
          - {execute: module load fold}
          - {file: /etc/site}
        params: {spec: 7680M, keep: 4, deep: {list: ["002", 1.5]}, shell: "${HOME}"}
        resubmit: [{condition: memory_limit_reached, environment: more_than_7.5}]

- name: a Python template is a string literal, backslashes and all
  rules:
    - |
      tools:
        tab: {params: {sep: 'a\tb', shown: "{tool.id!r:>6}"}}
        shell: {env: {A: "${SCRATCH}/x"}}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: tab}, expect: {params: {sep: "a\tb", shown: " 'tab'"}}}
    - {job: {tool: shell}, expect: {status: error, error: NameError, place: {line: 3, column: 23}}}
