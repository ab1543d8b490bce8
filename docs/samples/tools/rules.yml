global:
  default_inherits: default

tools:
  default:
    abstract: true
    cores: 1
    mem: cores * 4

  shed.example.org/repos/lab/fold/fold/.*:
    cores: 4
    rules:
      - id: complex
        if: job.get_param_values(app)['model']['kind'] == 'complex'
        mem: 64
      - if: job.get_param_values(app)['use_gpu']
        gpus: 1

  shed.example.org/repos/lab/align/align/.*:
    cores: 2
    rules:
      - if: input_size >= 10
        cores: 16

destinations:
  small:
    runner: local
    max_accepted_cores: 8
    max_accepted_mem: 32
    max_accepted_gpus: 0
  large:
    runner: slurm
    max_accepted_gpus: 0
  gpu:
    runner: slurm
