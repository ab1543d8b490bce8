tools:
  .*:
    gpus: 0
    walltime: 2h
    rules:
      - if: walltime > 60  # expect: undefined-name
        cores: 2
destinations:
  cluster:
    runner: slurm
    queue: short
    env:
      GPU_FLAGS: "{render.slurm_gpus}"
    params:
      native_specification: "{render.drmaa} --comment={queue}:{walltime}"
