# sbatch --job-name=train --account=physics --cpus-per-task=8 --mem=64G --gres=gpu:1 --time=12:00:00
tool: train
user: {email: ann, roles: [physics]}
request:
  cores: 8
  mem: 64
  gpus: 1
  walltime: 12h
  account: physics
