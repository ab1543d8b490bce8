id: 42
tool: aligner
inputs:
  - {name: reads, size: 50 GiB}
