# A job goes only where one machine holds all of it, card included.
tools:
  folder:
    gpus: 1
    cores: 8
    mem: 48
    walltime: 4h
    accelerator:
      min_mem: 12
    rules:
      - id: long_sequence
        if: job.get_param_values(app).get("residues", 0) > 1500
        walltime: 1-12:00:00
        accelerator:
          min_mem: 60

destinations:
  cluster:
    runner: slurm
    queue: gpu
    nodes:
      - {name: small, count: 4, cores: 16, mem: 64, gpus: 1, gpu_model: Tesla T4, gpu_type: t4}
      - {name: big, count: 2, cores: 64, mem: 512, gpus: 4, gpu_model: A100, gpu_mem: 80, gpu_type: a100}
