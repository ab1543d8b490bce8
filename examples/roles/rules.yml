# A job is its tool's entry, with its user's role and then the user laid over it.
tools:
  aligner:
    cores: 16
    mem: cores * 4
    rules:
      - id: sign_in_first
        if: user is None
        fail: Please sign in to use this tool.

roles:
  training-.*:
    max_cores: 2
    scheduling:
      require: [training]

users:
  core-facility@example\.org$:
    min_cores: 48

destinations:
  cluster:
    runner: slurm

  classroom:
    runner: slurm
    scheduling:
      require: [training]
