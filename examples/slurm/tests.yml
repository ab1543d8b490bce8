version: 1
rules: [rules.yml]
tests:
  - name: a job that says nothing more gets an hour on one core
    job: {tool: hello, request: {account: physics}}
    expect: {queue: short, cores: 1, mem: 4, walltime: 3600}

  - name: a job of two days goes where it may run that long
    job: {tool: solve, request: {account: physics, cores: 16, walltime: 2d}}
    expect: {queue: long, cores: 16, mem: 64}

  - name: a GPU job finds the GPU partition by itself
    job: {tool: train, request: {account: physics, gpus: 1}}
    expect: {queue: gpu, gpus: 1}

  - name: a class gets few cores and no GPU
    job: {tool: train, user: {email: bo, roles: [teaching]}, request: {account: teaching, cores: 32, gpus: 2}}
    expect: {queue: short, cores: 4, gpus: 0}

  - name: a job with no account is refused
    job: {tool: hello}
    expect: {status: refused}

  - name: so is one that is too wide
    job: {tool: solve, request: {account: physics, nodes: 12}}
    expect: {status: refused}
