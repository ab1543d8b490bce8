# The destinations that a case gets when its own rules have none.
destinations:
  cluster:
    runner: slurm
    nodes:
      - {name: small, count: 4, cores: 16, mem: 64, gpus: 1, gpu_model: Tesla T4, gpu_type: t4}
      - {name: big, count: 2, cores: 64, mem: 512, gpus: 4, gpu_model: A100, gpu_mem: 80, gpu_type: a100}
