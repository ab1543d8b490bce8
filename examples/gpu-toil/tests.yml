version: 1
rules: [rules.yml]
tests:
  - name: the model reaches Slurm
    job: {tool: call_variants, request: {cores: 4, accelerator: "nvidia-tesla-t4:1"}}
    expect:
      gpus: 1
      params: {native_specification: "--partition=gpu --cpus-per-task=4 --time=2:00:00 --gres=gres:gpu:t4:1"}

  - name: a card that the cluster lacks is refused, not swapped for another
    job: {tool: call_variants, request: {accelerator: "rocm:1"}}
    expect: {status: no_destination}
