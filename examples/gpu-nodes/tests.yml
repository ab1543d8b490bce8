version: 1
rules: [rules.yml]
tests:
  - name: a short sequence fits either card
    job: {tool: folder, params: {residues: 300}}
    expect: {walltime: 4h, fit: [{nodes: small}, {nodes: big}]}

  - name: a long one needs the large card
    job: {tool: folder, params: {residues: 2400}}
    expect: {walltime: 36h, fit: [{nodes: big, jobs_per_node: 4}]}
