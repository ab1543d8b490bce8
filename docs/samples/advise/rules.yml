# A small site whose sizes are guesses. history.csv holds a month of made-up jobs that ran under them.
global:
  default_inherits: default

tools:
  default:
    cores: 1
    mem: 8

  toolshed.g2.bx.psu.edu/repos/devteam/bwa/bwa_mem/.*:
    cores: 8
    mem: 48  # enough for the largest genome

  toolshed.g2.bx.psu.edu/repos/devteam/fastqc/fastqc/.*:
    cores: 4
    mem: 16

  assembler:
    cores: 4
    mem: 16

destinations:
  cluster:
    runner: slurm
