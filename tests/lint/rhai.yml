global:
  language: rhai
  context: {limit: 10}
tools:
  fold$:
    cores: max(1.0, input_size / 2.0)
    mem: 16
    env:
      WORK: ${SCRATCH}/fold  # expect: shell-braces
      HEAP: mem * 900  # expect: missing-braces
      SEPARATOR: 'a\tb'
    rules:
      - {if: input_size > limitt, gpus: 1}  # expect: undefined-name
      - {if: gpus > 0, gpus: 1}  # expect: undefined-name
      - {if: user == None, gpus: 1}  # expect: undefined-name
      - {if: input_size > 5 && input_size < 2, gpus: 1}  # expect: constant-condition
      - {if: input_size > (2, gpus: 1}  # expect: code-syntax
      - {if: user.email == "a", gpus: 1}  # expect: may-be-none
      - {if: user != () && user.all_roles().some(|role| role.name == "staff"), gpus: 1}
      - {if: 'user?.email == "a"', gpus: 1}
      - {if: tool.verison == "1", gpus: 1}  # expect: unknown-attribute
      - {if: helpers.tool_version_gte("2"), gpus: 1}  # expect: wrong-arguments
      - {if: 'helpers.tool_version_eq(tool, "2")', gpus: 1}  # expect: version-test
      - if: 'helpers.job_args_match(job, app, #{mode: #{kind: "deep", fast: true}})'  # expect: args-match-shape
        gpus: 1
      - if: |
          let ceiling = 50;
          fn twice(n) { n * 2 }
          input_size > twice(ceiling)
        fail: Over {ceiling}  # expect: undefined-name
  sizes$:
    mem: 64
    rules:
      - {if: input_size < 0.2, mem: 4}
      - {if: input_size >= 1 && input_size < 5, mem: 16}  # expect: size-gap
      - {if: input_size > 70, mem: 900}  # expect: no-destination
destinations:
  pool:
    runner: condor
    max_accepted_mem: 500
    params:
      request_memory: "{mem}"  # expect: memory-unit
      request_cpus: "{cores}"  # expect: fractional-amount
