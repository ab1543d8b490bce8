# The tool is in real_tools.xml.
tools:
  shed.example.org/repos/lab/fold/fold/.*:
    rules:
      - if: job.get_param_values(app).get('mode') == 'quick'  # expect: never-equal
        mem: 1
      - if: job.get_param_values(app)['mode']['kind'] == 'thorogh'  # expect: never-equal
        mem: 2
      - if: job.get_param_values(app)['mode']['kind'] in ('slow', 'deep')  # expect: never-equal
        mem: 3
      - if: job.get_param_values(app)['fast'] == '--fast'  # expect: never-equal
        mem: 4
      - if: job.get_param_values(app)['rounds'] != '3'  # expect: never-equal
        mem: 5
      - if: "helpers.job_args_match(job, app, {'mode': {'kind': True}})"  # expect: never-equal
        mem: 6
      - if: "'chart' in (job.get_param_values(app).get('reports') or {})"  # expect: never-equal
        mem: 7
      - if: "helpers.job_args_match(job, app, {'kind': 'quick'})"  # expect: missing-parameter
        mem: 8
      - if: "'genomes' in job.get_param_values(app)"  # expect: missing-parameter
        mem: 9
      - if: |
          options = {p.name: p.value for p in job.parameters}
          options = tool.params_from_strings(options, app)
          any(query.get('dept') for query in options['queries'])  # expect: missing-parameter
        mem: 10
      - if: helpers.tool_version_gte(tool, '2') and job.get_param_values(app).get('cycles')  # expect: missing-parameter
        mem: 11
      - if: helpers.tool_version_gte(tool, '3')  # expect: unmet-version
        mem: 12

      # These are sound, or may be for a version that is not known.
      - if: "helpers.job_args_match(job, app, {'mode': {'model': {'model': 'graph'}}})"
        mem: 13
      - if: job.get_param_values(app)['database'] == 'anything'
        mem: 14
      - if: job.get_param_values(app)['mode']['kind'] in ('quick', 'retired')
        mem: 15
      - if: job.get_param_values(app).get('__job_resource', {}).get('gpus') == '1'
        mem: 16
      - if: job.get_param_values(app)['genome'].metadata.get('sequences', 0) > 9
        mem: 17
      - if: helpers.tool_version_lt(tool, '2') and job.get_param_values(app).get('mode') == 'quick'
        mem: 18
      - if: helpers.tool_version_lt(tool, '2')
        mem: job.get_param_values(app).get('cycles', 1)
      - if: |
          options = job.get_param_values(app)
          options['rounds'] if helpers.tool_version_gte(tool, '2') else options.get('cycles')
        mem: 19
      - if: |
          mode = job.get_param_values(app)['mode']
          if isinstance(mode, dict):
            mode = mode['kind']
          mode == 'quick'
        mem: 20
      - if: |
          options = job.get_param_values(app)
          options.get('rounds') or options.get('advanced', {}).get('rounds')
        mem: 21
  shed.example.org/repos/lab/other/other/.*:
    rules:
      - if: job.get_param_values(app).get('anything') == 'at all'
        mem: 22
