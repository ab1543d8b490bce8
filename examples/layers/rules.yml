# The site's own file. It is loaded after shared.yml, and says only what differs.
tools:
  mapper:
    mem: max(24, input_size * 2)

  long_read_mapper:
    inherits: mapper
    cores: 24

destinations:
  cluster:
    runner: slurm
    max_cores: 16
