global:
  default_inherits: default
tools:
  default:
    abstract: true
    rules:
      - if: (job.request.nodes or 1) > 4 and not (user and 'mpi' in user.groups)
        fail: more than 4 nodes are for the group mpi
      - if: (job.request.total_gpus or 0) > 8
        fail: a job may have 8 GPUs
roles:
  students$:                 # an account
    max_cores: 4
    max_mem: 16
    max_walltime: 4h
destinations:
  cluster: {runner: slurm}
