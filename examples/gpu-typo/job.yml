tool: toolshed.example.org/repos/lab/omics_learn/omics_learn/1.1.11+galaxy0
user: ann@example.org
params:
  training:
    model:
      kind: GNN
inputs:
  - {name: samples, size: 2 GiB, extension: csv}
