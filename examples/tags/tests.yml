version: 1
rules: [rules.yml]
tests:
  - name: a preferred destination ranks first
    job: {tool: blast}
    expect: {destination: partner, candidates: [partner, campus]}

  - name: a rejected one is no candidate at all
    job: {tool: blast, history_tags: [sensitive]}
    expect: {destination: campus, candidates: [campus]}

  - name: a required tag must be offered
    job: {tool: notebook}
    expect: {candidates: [containers]}
