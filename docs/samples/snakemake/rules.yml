tools:
  align$:
    cores: 4
    mem: (2 + input_size) * job.get_param_values(app).get("attempt", 1)
    walltime: 2h
  train$:
    gpus: 1
    accelerator: {min_mem: 20}

destinations:
  cluster:
    runner: slurm
    nodes:
      - {name: large, queue: gpu, cores: 32, mem: 250, gpus: 2, gpu_model: A100-40GB, gpu_type: a100}
      - {name: small, queue: gpu, cores: 32, mem: 250, gpus: 2, gpu_model: T4, gpu_type: t4}
