version: 1
rules: [rules.yml]
tests:
  - name: with no count, ten tasks share a machine's four cards
    job: {tool: UNASKED}
    expect: {warnings: [gpu-not-requested]}

  - name: inflated cores leave three cards idle
    job: {tool: INFLATED}
    expect: {fit: [{jobs_per_node: 1, limited_by: cores}], warnings: [stranded-gpus]}

  - name: asking for the card fills the machine
    job: {tool: BASECALL}
    expect: {fit: [{jobs_per_node: 4, limited_by: gpus}]}
