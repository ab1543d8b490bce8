version: 1
rules: [rules.yml]
tests:
  - name: a first job is admitted
    job: {tool: segmenter, user: ann@example.org}
    expect: {gpus: 1, pools: [gpus_each]}

  - name: a third GPU has to wait
    job: {tool: segmenter, user: ann@example.org, active: [{pool: gpus_each, gpus: 2}]}
    expect: {status: wait}

  - name: four at once could never be given
    job: {tool: segmenter, user: ann@example.org, params: {cards: 4}}
    expect: {status: refused}

  - name: a role raises the limit
    job: {tool: segmenter, user: {email: kim@example.org, roles: [imaging]}, params: {cards: 4}}
    expect: {gpus: 4}
