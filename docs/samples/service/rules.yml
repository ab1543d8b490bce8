global:
  resource_pool_store: {class: tpv.core.resource_pool.InMemoryAllocationStore}

tools:
  bwa: {cores: 8, mem: 16 + input_size}

pools:
  each_user: {max_concurrent_cores: 8}

destinations:
  cluster: {runner: slurm}
  cloud: {runner: k8s}
