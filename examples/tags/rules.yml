# Tags say what a tool needs and what a destination offers.
tools:
  blast:
    cores: 8
    mem: 32
    scheduling:
      prefer: [remote]
    rules:
      - id: keep_patient_data_here
        if: job.history and any(tag.user_tname == "sensitive" for tag in job.history.tags)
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
