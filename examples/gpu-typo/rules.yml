# Broken on purpose: one letter is missing, so the job runs without its GPU.
global:
  default_inherits: _default

tools:
  _default:
    abstract: true
    cores: 2
    mem: cores * 4
    gpus: 0
    params:
      native_specification: --cpus-per-task={cores} --mem={round(mem * 1024)}

  toolshed.example.org/repos/lab/omics_learn/omics_learn/.*:
    rules:
      - id: gnn_needs_gpu
        if: |
          model = job.get_param_values(app).get("training", {}).get("model", {})
          helpers.tool_version_gte(tool, "1.1.11+galaxy0") and model.get("kind") == "GNN"
        gpu: 1
        cores: 20
        mem: 100

destinations:
  cpu_cluster:
    runner: slurm
    max_accepted_gpus: 0
    max_accepted_cores: 64
    max_accepted_mem: 256

  gpu_cluster:
    runner: slurm
    min_accepted_gpus: 1
    max_accepted_gpus: 4
    params:
      # Galaxy hands this to slurm-drmaa, which takes memory in MiB. From Slurm 23.11, write `gres/gpu`.
      native_specification: --cpus-per-task={cores} --mem={round(mem * 1024)} --partition=gpu --gres=gres:gpu:{gpus}
