# The model needs 20 GiB of GPU memory. The first entry guesses at the cards that lack it, and misses the 16 GiB V100.
global:
  language: rhai

tools:
  .*:
    gpus: 0
  guessing:
    gpus: 1
    cores: 4
    mem: 32
    context:
      exclude_gpu_models: [Tesla T4]
  saying:
    gpus: 1
    cores: 4
    mem: 32
    accelerator:
      min_mem: 20

destinations:
  pool:
    runner: condor
    nodes:
      - {name: t4, count: 8, cores: 16, mem: 64, gpus: 1, gpu_model: Tesla T4}
      - {name: v100, count: 2, cores: 32, mem: 192, gpus: 4, gpu_model: Tesla V100-SXM2-16GB}
      - {name: l40s, count: 3, cores: 64, mem: 512, gpus: 4, gpu_model: NVIDIA L40S}
    params:
      request_gpus: "{gpus}"
      require_gpus: "{render.require_gpus}"
