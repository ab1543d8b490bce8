tool: segmenter
user: ann@example.org
# What this user's running jobs hold now.
active:
  - {pool: gpus_each, gpus: 2}
