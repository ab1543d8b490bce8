- name: input sizes and datasets
  both: true
  rules:
    - |
      tools:
        .*:
          params:
            total: "{input_size} {helpers.input_size(job)} {helpers.calculate_dataset_total(job.input_datasets)}"
            estimated: '{helpers.get_input_size(job, "reads"):.1f}'
            named: |-
              {helpers.get_input_size(job, «compression_factor=2¦#{compression_factor: 2}»)}
            first: '{helpers.get_input_dataset(job, "genome").extension} {helpers.get_input_dataset(job, "none")}'
            size: '{helpers.get_dataset_size(helpers.get_input_datasets(job, "genome")[0].dataset)}'
            store: '{helpers.get_dataset_attributes(job.input_datasets)[«7¦"7"»]["object_store_id"]}'
      destinations: {local: {runner: local}}
  jobs:
    - job:
        tool: t
        params: {reads: {$input: reads}, genome: {$input: genome}}
        inputs:
          - {name: reads, size: 1073741824, extension: fastq.gz, id: 7, object_store_id: fast}
          - {name: genome, size: 536870912, extension: fasta, id: 8}
      expect:
        params: {total: 1.5 1.5 1610612736.0, estimated: "3.4", named: "2.5", first: fasta None, size: "536870912.0", store: fast}

- name: versions are in Galaxy's order
  both: true
  rules:
    - |
      tools:
        .*:
          params:
            lt: '{helpers.tool_version_lt(tool, "1.10+galaxy2"):d}{helpers.tool_version_lte(tool, "1.10+galaxy2"):d}'
            eq: '{helpers.tool_version_eq(tool, "1.10+galaxy2"):d}'
            gt: '{helpers.tool_version_gte(tool, "1.10+galaxy2"):d}{helpers.tool_version_gt(tool, "1.10+galaxy2"):d}'
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: {id: t, version: 1.9+galaxy9}}, expect: &below {params: {lt: "11", eq: "0", gt: "00"}}}
    - {job: {tool: {id: t, version: "1.10"}}, expect: *below}
    - {job: {tool: {id: t, version: 9.0-custom build}}, expect: *below}
    - {job: {tool: {id: t, version: 1.10.0+galaxy2}}, expect: {params: {lt: "01", eq: "1", gt: "10"}}}
    - {job: {tool: {id: t, version: 1.11rc1}}, expect: {params: {lt: "00", eq: "0", gt: "11"}}}

- name: job_args_match follows one path, and never matches two keys side by side
  both: true
  rules:
    - |
      tools:
        .*:
          rules:
            - {if: 'helpers.job_args_match(job, app, «¦#»{"m": «¦#»{"a": "x"}})', cores: 2}
        siblings:
          rules:
            - {if: 'helpers.job_args_match(job, app, «¦#»{"m": «¦#»{"a": "x", "b": "y"}})', gpus: 1}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t, params: {m: {a: x, b: "y"}}}, expect: {cores: 2}}
    - {job: {tool: siblings, params: {m: {a: x, b: "y"}}}, expect: {status: error, error: TypeError}}
    - {job: {tool: t, params: {m: {a: z}}}, expect: {cores: null}}
    - {job: {tool: t}, expect: {cores: null}}

- name: tags, requirements and weighted choices
  both: true
  rules:
    - |
      global: {context: {stores: [{value: slow, weight: 1}, {value: fast, weight: 3}]}}
      tools:
        .*:
          scheduling: {accept: [a, b]}
          params:
            tags: '{helpers.tag_values_match(entity, ["a", "b"], ["c"])} {helpers.tag_values_match(entity, ["a"], ["b"])}'
            choice: '{helpers.weighted_choice(stores)["value"]}'
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t}, expect: {params: {tags: True False, choice: fast}}}

- name: the job, its user and its history
  both: true
  rules:
    - |
      tools:
        .*:
          params:
            tool: "{tool.old_id} {tool.version} {tool.tool_type}"
            job: '{job.id} {job.state} {job.destination_params["try"]} {resource_params["hours"]}'
            tag: "{job.history.tags[0].user_tname}={job.history.tags[0].user_value}"
            user: '{user.id} {user.all_roles()[0].name} {user.extra_preferences["site"]} {user.extra_preferences["unset"]}'
      destinations: {local: {runner: local}}
  jobs:
    - job:
        id: 42
        tool: shed/repos/lab/sort/sort1/2.0
        state: resubmitted
        destination_params: {try: 2}
        resource_params: {hours: 3}
        history_tags: ["name:run7"]
        user: {id: 7, email: ann@example.org, roles: [lab], preferences: {site: north}}
      expect: {params: {tool: sort1 2.0 default, job: 42 resubmitted 2 3, tag: name=run7, user: 7 lab north None}}

- name: without chance, each draw gives its likeliest outcome
  both: true
  rules:
    - |
      tools:
        .*:
          cores: "«import random; ¦»random.randint(3, 9) + random.randrange(10, 20, 5)"
          mem: "«import random; ¦»random.random() + random.uniform(1, 2)"
          gpus: "«import random; ¦»random.choices([1, 2, 3], [1, 5, 5])[0] + random.SystemRandom().choice([4, 5])"
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t}, expect: {cores: 13, mem: 2.0, gpus: 6}}

- name: the clock is the job's
  both: true
  tpv: false
  rules:
    - |
      tools:
        .*: {cores: 1, rules: [{if: "«import datetime; ¦»datetime.datetime.now().weekday() >= 5", cores: 8}]}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t, now: "2026-01-16T23:59:59Z"}, expect: {cores: 1}}
    - {job: {tool: t, now: "2026-01-16T23:59:59-01:00"}, expect: {cores: 8}}

- name: code that needs the live host says which answer would do
  both: true
  rules:
    - |
      tools:
        count: {cores: "1 + helpers.concurrent_job_count_for_tool(app, tool, user)"}
        assigned:
          cores: |
            «¦let »trainings = app.model.query("x");
            «2 if "rna" in trainings else 1¦if "rna" in trainings { 2 } else { 1 }»
        module:
          cores: |
            «import requests¦let requests = import_module("requests");»
            requests.get("status")["free"]
        handled:
          cores: |
            «try:
              cores = app.config.cores
            except Exception:
              cores = 3¦let cores = 0;
            try { cores = app.config.cores } catch { cores = 3 }»
            cores
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: count}, expect: {status: needs_host, answer: helpers.concurrent_job_count_for_tool, place: {line: 2}}}
    - {job: {tool: count, answers: {helpers.concurrent_job_count_for_tool: 4}}, expect: {cores: 5}}
    - {job: {tool: assigned}, expect: {status: needs_host, answer: app.model.query, place: {line: 5}}}
    - {job: {tool: assigned, answers: {trainings: {$set: [rna]}}}, expect: {cores: 2}}
    - {job: {tool: module}, expect: {status: needs_host, answer: requests.get}}
    - {job: {tool: module, answers: {requests.get: {free: 6}}}, expect: {cores: 6}}
    - {job: {tool: handled}, expect: {cores: 3}}
