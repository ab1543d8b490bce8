version: 1
rules: [rules.yml]
tests:
  - name: without an answer there is no decision
    job: {tool: downloader, user: ann@example.org}
    expect: {status: needs_host}

  - name: a second download starts
    job: {tool: downloader, user: ann@example.org, answers: {helpers.concurrent_job_count_for_tool: 1}}
    expect: {destination: local}

  - name: a fourth waits
    job: {tool: downloader, user: ann@example.org, answers: {helpers.concurrent_job_count_for_tool: 3}}
    expect: {status: wait}
