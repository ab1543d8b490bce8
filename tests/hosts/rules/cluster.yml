# For the cluster that tests/schedulers/with-slurm.sh starts.
global:
  default_inherits: default
tools:
  default:
    abstract: true
    cores: 1
    mem: 1
    rules:
      - if: job.get_param_values(app).get('comment')
        fail: "no comments, please: {job.get_param_values(app)['comment']}"
  train:
    cores: 4
    mem: 12
    walltime: 90m
    gpus: 1
    accelerator: {models: [T4]}
  plain:
    gpus: 0
  ALIGN:
    cores: 8
    mem: 100
    walltime: 1h
  SORT:
    max_mem: 20
  POLISH:
    mem: "[3, 5, 5][job.get_param_values(app)['attempt'] - 1]"
    rules:
      - if: "'gpu' in job.get_param_values(app)['labels']"
        accelerator: t4:1
destinations:
  cluster:
    runner: slurm
    queue: gpu
    nodes:
      - {name: a100, hosts: gpu1, cores: 32, mem: 250, gpus: 2, gpu_model: A100, gpu_mem: 40, gpu_type: a100}
      - {name: t4, hosts: gpu1, cores: 32, mem: 250, gpus: 2, gpu_model: Tesla T4, gpu_type: t4}
