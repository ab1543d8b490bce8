version: 1
rules: [rules.yml]
tests:
  - name: the guess lets the job onto a card that is too small
    job: {tool: guessing}
    expect: {fit: [{nodes: v100}, {nodes: l40s}]}

  - name: the need does not
    job: {tool: saying}
    expect:
      fit: [{nodes: l40s}]
      params: {require_gpus: GlobalMemoryMb >= 20480}
