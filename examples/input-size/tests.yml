version: 1
rules: [rules.yml]
tests:
  - name: a tiny input is raised to the least memory
    job: {tool: assembler, inputs: [{size: 10M}]}
    expect: {cores: 4, mem: 12}

  - name: inputs add up
    job: {tool: assembler, inputs: [{size: 6G}, {size: 6G}]}
    expect: {cores: 32, mem: 80, env: {OMP_NUM_THREADS: 32}}

  - name: memory stops at the most
    job: {tool: assembler, inputs: [{size: 150G}]}
    expect: {mem: 500}

  - name: a huge input is refused
    job: {tool: assembler, inputs: [{size: 1T}]}
    expect: {status: refused, message: 1024 GiB is too much}
