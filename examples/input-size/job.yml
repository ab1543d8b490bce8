tool: assembler
inputs:
  - {name: forward, size: 6 GiB, extension: fastqsanger}
  - {name: reverse, size: 6 GiB, extension: fastqsanger}
