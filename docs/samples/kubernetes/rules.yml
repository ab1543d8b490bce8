tools:
  train$:
    cores: 4
    mem: 16
    gpus: 1
    accelerator: {min_mem: 20}
  mining$:
    rules:
      - if: true
        fail: this cluster is for research

roles:
  students$:                 # a namespace
    max_cores: 2
    max_mem: 4
    max_gpus: 1
    max_walltime: 4h

destinations:
  cluster: {runner: k8s}
