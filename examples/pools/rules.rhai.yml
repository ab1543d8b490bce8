# Nobody holds more than two GPUs at a time, except the imaging group.
global:
  language: rhai
  resource_pool_store:
    class: tpv.core.resource_pool.InMemoryAllocationStore

tools:
  segmenter:
    gpus: job.get_param_values(app).cards ?? 1
    cores: gpus * 4
    mem: cores * 4

roles:
  imaging:
    max_concurrent_gpus: 8

pools:
  gpus_each:
    max_concurrent_gpus: 2

destinations:
  cluster:
    runner: slurm
