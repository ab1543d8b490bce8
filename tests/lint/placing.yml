global: {default_inherits: _default}
tools:
  _default:
    abstract: true
    cores: 1
    mem: cores * 4
    gpus: 0
    scheduling: {reject: [offline]}
  wide$:
    cores: 48  # expect: no-destination
    mem: 8
  hungry$:
    mem: 8
    rules:
      - if: helpers.job_args_match(job, app, dict(mode='deep'))
        mem: 900  # expect: no-destination
  joined$:
    mem: 8
    rules:
      - if: input_size > 3
        gpus: 1  # expect: no-destination
        scheduling: {require: [scratch]}
  retired$:
    scheduling: {require: [offline]}
  slip$:
    scheduling: {prefer: [scrath]}  # expect: unknown-tag
  divides$:
    mem: 8
    rules:
      - if: input_size > 40
        mem: "'large' + input_size"  # expect: job-fails
  licensed$:
    context: {account: lab}
  inherited$:
    inherits: wide$
    cores: null  # expect: null-keeps-inherited
destinations:
  cpu:
    runner: slurm
    max_accepted_cores: 32
    max_accepted_mem: 256
    max_accepted_gpus: 0
    params: {native_specification: "-A {account}"}  # expect: missing-context
    scheduling: {accept: [scratch]}
  gpu:
    runner: slurm
    max_accepted_cores: 16
    max_accepted_mem: 128
    min_accepted_gpus: 1
    max_accepted_gpus: 2
