version: 1
rules: [shared.yml, rules.yml]
tests:
  - name: the site's memory wins, and the shared cores and environment stay
    job: {tool: mapper}
    expect: {cores: 8, mem: 24, env: {MAPPER_THREADS: 8}}

  - name: an heir starts from both files, and the destination has the last word
    job: {tool: long_read_mapper, inputs: [{size: 20G}]}
    expect: {cores: 16, mem: 40}

  - name: any other tool gets the shared default
    job: {tool: sort}
    expect: {cores: 1, mem: 4}
