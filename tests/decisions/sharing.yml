# The engine shares work between jobs and takes short ways through common code. None of that may show.

- name: jobs with one tool id differ in what else they bring
  both: true
  rules:
    - |
      global: {default_inherits: default}
      tools:
        default: {abstract: true, cores: 1, mem: cores * 2}
        fold: {gpus: 1}
      destinations:
        plain: {runner: local, scheduling: {reject: [tool_type_interactive]}}
        any: {runner: local}
  jobs:
    - {job: {tool: fold}, expect: {cores: 1, candidates: [plain, any]}}
    - {job: {tool: {id: fold, type: interactive}}, expect: {cores: 1, candidates: [any]}}
    - {job: {tool: {id: fold, requirements: {cores_min: 6}}}, expect: {cores: 6.0, mem: 12.0}}
    - {job: {tool: fold}, expect: {cores: 1, mem: 2, candidates: [plain, any]}}

- name: a request holds for its own job alone
  tpv: false
  rules:
    - |
      tools: {fold: {gpus: 1}}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold, request: {cores: 3}}, expect: {cores: 3}}
    - {job: {tool: fold}, expect: {cores: null}}
    - {job: {tool: fold, request: {cores: 5}}, expect: {cores: 5}}

- name: a tool, a role and a user of one name are three entries
  both: true
  rules:
    - |
      tools: {lab: {cores: 2}}
      roles: {lab: {mem: 3}}
      users: {lab: {gpus: 4}}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: lab}, expect: {cores: 2, mem: null, gpus: null}}
    - {job: {tool: other, user: {email: ann@example.org, roles: [lab]}}, expect: {cores: null, mem: 3, gpus: null}}
    - {job: {tool: other, user: {email: lab}}, expect: {cores: null, mem: null, gpus: 4}}

- name: what code does to an entry ends with the job
  rules:
    - |
      tools:
        fold:
          cores: 2
          params: {queue: short}
          rules:
            - if: input_size > 1
              execute: |
                entity.cores = 9
                entity.params['queue'] = 'long'
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold, inputs: [{size: 4000000000}]}, expect: {cores: 9, params: {queue: long}}}
    - {job: {tool: fold}, expect: {cores: 2, params: {queue: short}}}

- name: params.get sees every layer, and what code has changed
  rules:
    - |
      global: {default_inherits: default}
      tools:
        default: {abstract: true, params: {low: a, both: b, many: [c]}, context: {level: 1}}
        read:
          params: {both: d}
          env:
            SEEN: "{entity.params.get('low')} {entity.params.get('both', 0)} {entity.params.get('none', 7)} {entity.params.get('none')} {entity.context.get('level')}"
        write:
          rules:
            - if: true
              execute: |
                entity.params['low'] = 'new'
                entity.params.get('many').append('e')
                entity.cores = len(entity.params.get('low')) + len(entity.params.get('many'))
        other:
          cores: |
            import collections
            collections.namedtuple('Like', 'params')({'low': 6}).params.get('low', 1)
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: read}, expect: {env: [{name: SEEN, value: a d 7 None 1}]}}
    - {job: {tool: other}, expect: {cores: 6}}
    - {job: {tool: write}, expect: {cores: 5}}

- name: tag_values_match sees a tag that code has just added
  rules:
    - |
      tools:
        fold:
          scheduling: {accept: [old]}
          rules:
            - if: true
              execute: |
                from tpv.core.entities import SchedulingTags
                before = helpers.tag_values_match(entity, ['new'], [])
                entity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(accept=['new']))
                entity.cores = 1 + 2 * before + 4 * helpers.tag_values_match(entity, ['old', 'new'], ['other'])
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold}, expect: {cores: 5}}

- name: of a context and a variable of the decision, the later counts
  both: true
  rules:
    - |
      global: {context: {cores: 7, a: 1, b: 1, c: 1}}
      tools:
        sized: {cores: 2, mem: cores, context: {b: 2, c: 2}, env: {SEEN: "{a} {b} {c}"}}
        bare: {mem: cores}
      destinations: {local: {runner: local, context: {c: 3}}}
  jobs:
    - {job: {tool: sized}, expect: {mem: 2, env: [{name: SEEN, value: 1 2 3}]}}
    - {job: {tool: bare}, expect: {cores: null, mem: 7}}
