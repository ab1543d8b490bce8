version: 1
rules: [rules.yml.j2]
vars: [vars.yml]
tests:
  - name: a small job takes the first partition
    job: {id: 7, tool: aligner}
    expect: {destination: general, env: {TMPDIR: /data/scratch/job-7}}

  - name: a large one only fits the second
    job: {tool: aligner, inputs: [{size: 50G}]}
    expect: {destination: highmem, mem: 300}
