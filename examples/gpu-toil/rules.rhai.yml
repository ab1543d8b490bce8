# Toil's own Slurm back end turns `nvidia-tesla-t4:1` into `--gres=gpu:1`, which on this machine may be an A100.
global:
  language: rhai

tools:
  .*:
    walltime: 2h

destinations:
  cluster:
    runner: slurm
    queue: gpu
    render: {slurm_version: "22.05"}
    nodes:
      - {name: mixed-a100, cores: 32, mem: 250, gpus: 2, gpu_model: A100, gpu_type: a100_40gb, hosts: [gpu1]}
      - {name: mixed-t4, same_machines_as: mixed-a100, gpus: 2, gpu_model: T4, gpu_type: t4}
    params:
      native_specification: "{render.drmaa}"
