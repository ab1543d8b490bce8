tools:
  align$: {mem: 24, walltime: 4h}
  basecall$: {mem: 16}

destinations:
  cluster: {runner: slurm}
