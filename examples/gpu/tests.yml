version: 1
rules: [rules.yml]
tests:
  - name: the GNN model gets a GPU
    job:
      tool: toolshed.example.org/repos/lab/omics_learn/omics_learn/1.1.11+galaxy0
      params: {training: {model: {kind: GNN}}}
    expect: {destination: gpu_cluster, gpus: 1, cores: 20, mem: 100}

  - name: another model does not
    job:
      tool: toolshed.example.org/repos/lab/omics_learn/omics_learn/1.1.11+galaxy0
      params: {training: {model: {kind: RandomForest}}}
    expect: {destination: cpu_cluster, gpus: 0, cores: 2, mem: 8}

  # As text, "1.1.9" would come after "1.1.11".
  - name: nor does a version that cannot use one
    job:
      tool: toolshed.example.org/repos/lab/omics_learn/omics_learn/1.1.9+galaxy0
      params: {training: {model: {kind: GNN}}}
    expect: {destination: cpu_cluster, gpus: 0}
