# Rules of the kinds that a site with a live server writes. `train.py` loads them over the generated ones.
tools:
  default:
    context: {needs_login: false, newest_image: null, most_running: 40, far_score: 3}
    env:
      - execute: cd "$JOB_FOLDER"
      - {name: JAVA_HEAP, value: "-Xmx{round(mem * 920)}m -Djava.io.tmpdir=$JOB_FOLDER/tmp -Duser.language=en"}
    params: {memory: "{mem}G", cards: "{gpus or 0}", short: "{tool.id.split('/')[4] if tool.id.count('/') == 5 else tool.id}"}
    rules:
      - {if: needs_login and user is None, fail: "Sign in to use {tool.id}."}
      - {if: "newest_image is not None and helpers.tool_version_gte(tool, newest_image)", params: {image: true}}
      - {if: "not (is_trial := job_wrapper is None) and tool.tool_type in ['interactive', 'data_source']", cores: 1}
      - {if: "helpers.job_args_match(job, app, {'mode': {'kind': 'other'}})", mem: 9}
      - if: |
          is_busy = False
          if most_running:
              is_busy = helpers.concurrent_job_count_for_tool(app, tool, user) >= most_running
          is_busy
        execute: |
          from galaxy.jobs.mapper import JobNotReadyException
          raise JobNotReadyException()
      - if: far_score > 2 and helpers.tag_values_match(entity, ["docker"], []) and isinstance(entity.cores, int)
        scheduling: {prefer: [docker]}
      - if: user is not None
        execute: |
          import datetime
          import functools
          import os
          import course_register

          @functools.lru_cache(maxsize=1)
          def courses_on(day):
              with course_register.open({"day": day}) as register:
                  return {row[0] for row in register}

          today = datetime.date.today()
          courses = courses_on(today)
          own = {role.name.removeprefix("training-") for role in user.all_roles() if "training" in role.name}
          entity.params["owner"] = str(user.id)
          entity.params["courses"] = '"' + ", ".join(sorted(own)) + '"'
          if own & set(courses):
              entity.params["owner"] = f'({entity.params["owner"]} || course)'
      - if: user is not None and tool.tool_type != "expression"
        execute: |
          from tpv.core.entities import SchedulingTags, TagType
          wanted = user.extra_preferences.get("far|site", "None")
          if not any(entity.tpv_tags.filter(tag_type=TagType.REQUIRE, tag_value="offline")):
              entity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(accept=[wanted] if wanted != "None" else []))
      - if: any(entity.tpv_tags.filter(tag_value="docker")) and entity.params.get("image") is not True
        params: {runs_as: "{user.id if user else ''}"}
    rank: |
      import random
      try:
          rows = app.model.context.execute("select destination, state, jobs from usage").fetchall()
      except Exception as error:
          log.warning(f"the usage cannot be read: {error}")
          rows = []
      usage = {each.id: {"queued": 0, "running": 0} for each in candidate_destinations}
      for destination, state, jobs in rows:
          if destination in usage:
              usage[destination][state] += jobs
      def cost(each):
          return -each.score(entity), (usage[each.id]["queued"] + 1) / (each.context.get("size") or 64), random.random()
      log.info(f"the costs of {tool.id} are {usage}")
      sorted(candidate_destinations, key=cost)
