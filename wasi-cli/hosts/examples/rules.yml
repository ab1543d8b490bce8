tools:
  aligner:
    cores: 8
    mem: cores * 4
    rules:
      - if: app.queue_length("long") > 100
        cores: 4
destinations:
  cluster:
    runner: slurm
