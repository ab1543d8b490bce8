version: 1
rules: [rules.yml]
tests:
  - name: most people get the tool's own size
    job: {tool: aligner, user: ann@example.org}
    expect: {destination: cluster, cores: 16, mem: 64}

  - name: a trainee gets a small job in the classroom
    job: {tool: aligner, user: {email: sam@example.org, roles: [training-rnaseq]}}
    expect: {destination: classroom, cores: 2, mem: 8}

  - name: the core facility gets more
    job: {tool: aligner, user: core-facility@example.org}
    expect: {cores: 48}

  - name: nobody runs it anonymously
    job: {tool: aligner}
    expect: {status: refused, message: sign in}
