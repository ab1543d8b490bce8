# Rules that use a live Galaxy in the ways that production sites do.
global:
  default_inherits: default
tools:
  default:
    abstract: true
    cores: 1
    mem: cores * 4
    env:
      TOOL_NAME: "{tool.name}"
    params:
      owner: "{user.username if user else 'nobody'}"
      tags: "{sorted(tag.user_tname for tag in job.history.tags)}"
      invocation: "{workflow_invocation_uuid}"
    rules:
      - id: one_at_a_time
        if: user and helpers.concurrent_job_count_for_tool(app, tool, user) >= 2
        execute: |
          from galaxy.jobs.mapper import JobNotReadyException
          raise JobNotReadyException()
      - id: many_failures
        if: |
          from galaxy.model import Job
          failed = app.model.context.query(Job).filter(Job.user == user, Job.state.in_(['error', 'failed']))
          user is not None and failed.order_by(Job.id.desc()).count() > 1
        fail: "{user.email} has had too many failures"
      - id: course
        if: user is not None
        execute: |
          import sqlalchemy
          from datetime import date
          from sqlalchemy.exc import OperationalError

          try:
              with app.model.engine.connect() as connection:
                  connection.execute(sqlalchemy.text("select 1 from no_such_table"))
          except OperationalError as error:
              entity.params['outage'] = 'no_such_table' in str(error)
          rows = app.model.context.execute(
              sqlalchemy.text("select name from role where name like 'course-%' and create_time > :day"),
              {"day": date(2020, 1, 1)},
          )
          mine = {role.name for role in user.all_roles() if not role.deleted}
          entity.params['courses'] = ','.join(sorted(mine & {row[0] for row in rows}))
          entity.params['queue'] = user.extra_preferences.get('site|queue', 'short')
    rank: |
      from sqlalchemy import text

      load = {}
      query = "select destination_id, count(id) from job where state = 'running' group by destination_id"
      for destination, count in app.model.context.execute(text(query)):
          load[destination] = count
      log.info("load: %s", load)
      sorted(candidate_destinations, key=lambda d: load.get(d.id, 0))
  aligner:
    cores: 2 + int(input_size)
    resubmit:
      again: {condition: memory_limit_reached, destination: north}
    rules:
      - id: deep
        if: "helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}}) and helpers.tool_version_gte(tool, '2.1')"
        mem: helpers.get_input_size(job, 'reads') * 10
      - id: large_genome
        if: |
          values = tool.params_from_strings({p.name: p.value for p in job.parameters}, app)
          sizes = {row[0]: int(row[1]) for row in app.tool_data_tables.get('genomes').get_fields()}
          sizes[values['genome']] > 1000
        cores: 64
      - id: by_metadata
        if: job.get_param_values(app)['reads'].metadata.sequences > 100
        params:
          sequences: "{helpers.get_input_dataset(job, 'reads').metadata.sequences}"
      - id: faulty
        if: job.get_param_values(app)['genome'] == 'worm'
        cores: app.no_such_attribute
roles:
  course-.*:
    max_cores: 2
destinations:
  north:
    runner: slurm
    max_accepted_cores: 32
    tags: [batch]
    params:
      native_specification: --ntasks={cores} --mem={round(mem * 1024)}
  south:
    inherits: north
    runner: condor
