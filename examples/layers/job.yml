tool: long_read_mapper
inputs:
  - {name: reads, size: 20 GiB}
