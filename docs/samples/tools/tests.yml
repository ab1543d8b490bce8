version: 1
tests:
  - name: a large input goes to the large nodes
    job: {tool: shed.example.org/repos/lab/align/align/1.0, inputs: [{size: 12 GiB}]}
    expect: {cores: 16, candidates: {contains: large}}
