# The count comes from Galaxy's database. Away from the server, the job supplies it.
tools:
  downloader:
    cores: 1
    mem: 2
    rules:
      - id: three_at_a_time
        if: helpers.concurrent_job_count_for_tool(app, tool, user) >= 3
        execute: |
          from galaxy.jobs.mapper import JobNotReadyException
          raise JobNotReadyException()

destinations:
  local:
    runner: local
