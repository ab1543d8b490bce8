# Three ways to write one Nextflow process. Only the last keeps a card for each task and leaves none idle.
tools:
  # It wants a GPU, but the scheduler is never asked for one, so tasks pile onto the first card.
  UNASKED:
    cores: 4
    mem: 24
    accelerator:
      api: cuda
  # The usual workaround: so many cores that no second task fits.
  INFLATED:
    gpus: 1
    cores: 40
    mem: 24
  BASECALL:
    gpus: 1
    cores: 4
    mem: 24

destinations:
  cluster:
    runner: slurm
    queue: gpu
    nodes:
      - {name: gpu, count: 6, cores: 64, mem: 256, gpus: 4, gpu_model: L4, gpu_type: l4}
    render:
      container: apptainer
