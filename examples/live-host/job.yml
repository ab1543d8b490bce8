tool: downloader
user: ann@example.org
answers:
  helpers.concurrent_job_count_for_tool: 1
