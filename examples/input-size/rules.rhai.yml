# Small inputs get little, large ones more, and huge ones a clear refusal.
global:
  language: rhai

tools:
  assembler:
    cores: 4
    mem: 8 + input_size * 6
    min_mem: 12
    max_mem: 500
    env:
      OMP_NUM_THREADS: "{cores}"
    rules:
      - id: large
        if: input_size >= 10 && input_size < 200
        cores: 32
      - id: too_large
        if: input_size >= 200
        fail: "{input_size:.0f} GiB is too much to assemble here. Subsample the reads to under 200 GiB."

destinations:
  cluster:
    runner: slurm
