# A university's Slurm cluster. People say what they need, and the rules choose the partition.
global:
  default_inherits: _default

tools:
  _default:
    abstract: true
    cores: 1
    gpus: 0
    mem: cores * 4
    walltime: 1h
    rules:
      - id: account_needed
        if: job.request.account is None
        fail: Name the project that pays, with --account.
      - id: too_wide
        if: (job.request.nodes or 1) > 8
        fail: "{job.request.nodes} nodes is more than the 8 that one job may have."

# A job's account is also its role.
roles:
  teaching:
    max_cores: 4
    gpus: 0

destinations:
  short:
    runner: slurm
    queue: short
    nodes:
      - {name: standard, count: 40, cores: 64, mem: 250, max_walltime: 4h}
  long:
    runner: slurm
    queue: long
    nodes:
      - {name: large, count: 8, cores: 64, mem: 1000, max_walltime: 7d}
  gpu:
    runner: slurm
    queue: gpu
    min_accepted_gpus: 1
    nodes:
      - {name: a100, count: 8, cores: 32, mem: 500, gpus: 4, gpu_model: A100, gpu_type: a100, max_walltime: 2d}
