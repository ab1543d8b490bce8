# Tags say what a tool needs and what a destination offers.
global:
  language: rhai

tools:
  blast:
    cores: 8
    mem: 32
    scheduling:
      prefer: [remote]
    rules:
      - id: keep_patient_data_here
        if: job.history != () && job.history.tags.some(|tag| tag.user_tname == "sensitive")
        scheduling:
          reject: [remote]

  notebook:
    cores: 1
    mem: 4
    scheduling:
      require: [docker]

destinations:
  campus:
    runner: slurm

  partner:
    runner: pulsar
    scheduling:
      accept: [remote]

  containers:
    runner: kubernetes
    scheduling:
      require: [docker]
