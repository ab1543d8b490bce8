tools:
  shed.example.org/repos/other/trim/trim/.*: {mem: 8}  # expect: unknown-tool
  shed.example.org/repos/acme/align/alignr/.*: {mem: 8}  # expect: unknown-tool
  shed.example.org/repos/acme/unused/unused/.*: {mem: 8}
  shed.example.org/repos/acme/fold/fold/.*:
    rules:
      - if: job.get_param_values(app)['mode'] == 'deep'  # expect: param-mismatch
        mem: 8
      - if: job.get_param_values(app).get('kind') == 'deep'  # expect: param-mismatch
        mem: 8
      - if: "helpers.job_args_match(job, app, {'mode': {'rounds': '3'}})"  # expect: param-mismatch
        mem: 8
      - if: "helpers.job_args_match(job, app, {'mode': {'other_branch': 1}})"
        mem: 8
      - if: job.get_param_values(app)['mode']['kind'] == 'quick'
        mem: 8
      - if: job.get_param_values(app)['absent']  # expect: job-fails
        mem: 8
roles:
  staff$: {params: {account: staff}}
  course$: {params: {queue: short}}  # expect: first-role-only
