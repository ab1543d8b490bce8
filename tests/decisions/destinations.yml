- name: tags decide which destinations match, and in what order
  both: true
  rules:
    - |
      tools:
        requires: {scheduling: {require: [gpu]}}
        prefers: {scheduling: {prefer: [gpu]}}
        accepts: {scheduling: {accept: [gpu]}}
        rejects: {scheduling: {reject: [gpu]}}
        lost: {scheduling: {require: [moon]}}
      destinations:
        plain: {runner: local}
        accepting: {runner: local, scheduling: {accept: [gpu]}}
        preferring: {runner: local, scheduling: {prefer: [gpu]}}
        requiring: {runner: local, scheduling: {require: [gpu]}}
        rejecting: {runner: local, scheduling: {reject: [gpu]}}
  jobs:
    - {job: {tool: requires}, expect: {candidates: [requiring, preferring, accepting]}}
    - {job: {tool: prefers}, expect: {candidates: [requiring, preferring, accepting, plain]}}
    - {job: {tool: accepts}, expect: {candidates: [requiring, preferring, accepting, plain]}}
    - {job: {tool: rejects}, expect: {candidates: [plain]}}
    - {job: {tool: other}, expect: {candidates: [rejecting, plain, accepting, preferring]}}
    - {job: {tool: lost}, expect: {status: no_destination}, says: moon}

- name: inheriting moves a tag, and combining keeps the stronger
  rules:
    - |
      tools:
        .*: {scheduling: {require: [remote]}}
        moved: {scheduling: {reject: [remote]}}
      users:
        easy@: {scheduling: {accept: [remote]}}
        home@: {scheduling: {reject: [remote]}}
      destinations:
        local: {runner: local}
        remote: {runner: pulsar, scheduling: {accept: [remote]}}
  jobs:
    - {job: {tool: moved}, expect: {candidates: [local]}}
    - {job: {tool: t, user: easy@example.org}, expect: {candidates: [remote]}}
    - {job: {tool: t, user: home@example.org}, expect: {status: error, error: IncompatibleTagsException}}

- name: a list of tags that is left blank is None until it gets a tag or is combined
  rules:
    - |
      global: {default_inherits: default}
      tools:
        default: {abstract: true, scheduling: {prefer: null}, rules: [{if: "'near' in entity.tpv_tags.prefer", cores: 2}]}
        near: {scheduling: {prefer: [near]}}
      users: {ann@: {mem: 1}}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: t}, expect: {status: error, error: TypeError}}
    - {job: {tool: near}, expect: {cores: 2}}
    - {job: {tool: t, user: ann@example.org}, expect: {cores: null}}

- name: rank filters and orders the candidates
  both: true
  rules:
    - |
      tools:
        widest:
          rank: |
            «sorted(candidate_destinations, key=lambda d: -d.max_accepted_cores)¦candidate_destinations.sort(|a, b| b.max_accepted_cores - a.max_accepted_cores);
            candidate_destinations»
        remote:
          rank: |
            «[d for d in candidate_destinations if d.runner != "local" and len(candidate_destinations) > d.score(entity)]¦candidate_destinations.filter(|d| d.runner != "local" && candidate_destinations.len() > d.score(entity))»
        weighted: {rank: helpers.weighted_random_sampling(candidate_destinations)}
        none: {rank: "[]"}
      destinations:
        a: {runner: local, max_accepted_cores: 4, params: {weight: 2}}
        b: {runner: slurm, max_accepted_cores: 64}
        c: {runner: slurm, max_accepted_cores: 16, params: {weight: 5}}
  jobs:
    - {job: {tool: widest}, expect: {destination: b, candidates: [b, c, a]}}
    - {job: {tool: remote}, expect: {candidates: [b, c]}}
    - {job: {tool: weighted}, expect: {candidates: [c, a, b]}}
    - {job: {tool: none}, expect: {status: no_destination}}

- name: a destination's rules see the sizes, and pass a job on or make it wait
  both: true
  rules:
    - |
      global: {context: {queue: normal}}
      tools:
        .*: {cores: "«int(tool.id)¦parse_int(tool.id)»"}
      destinations:
        first:
          runner: slurm
          context: {queue: special}
          rules:
            - {if: cores == 1, params: {small: true}}
            - {if: cores == 9, fail: "not {cores}"}
            - if: cores in [2, 3]
              execute: |
                «from tpv.core.entities import TryNextDestinationOrFail
                raise TryNextDestinationOrFail¦try_next»("full")
            - if: cores in [4, 5]
              execute: |
                «from tpv.core.entities import TryNextDestinationOrWait
                raise TryNextDestinationOrWait¦try_next_or_wait»()
        second: {runner: local, min_accepted_cores: 3, max_accepted_cores: 4, params: {leaked: "{queue}"}}
  jobs:
    - {job: {tool: "1"}, expect: {destination: first, params: {small: true}}}
    - {job: {tool: "2"}, expect: {status: no_destination}}
    - {job: {tool: "3"}, expect: {destination: second, candidates: [first, second], params: {leaked: special}}}
    - {job: {tool: "4"}, expect: {destination: second}}
    - {job: {tool: "5"}, expect: {status: wait}}
    - {job: {tool: "9"}, expect: {status: refused, message: not 9}}

- name: pools admit, defer or refuse, by the request before the destination clamps it
  both: true
  rules:
    - |
      global: {resource_pool_store: {class: tpv.core.resource_pool.InMemoryAllocationStore}}
      tools:
        .*: {cores: 2, mem: cores * 4}
        wide: {cores: 24}
        vast: {cores: 200}
        train: {gpus: 1, scheduling: {require: [gpu]}}
        train_big: {gpus: 4}
        upload: {scheduling: {accept: [free]}}
      roles:
        power: {max_concurrent_gpus: 4}
      pools:
        _limits: {abstract: true, max_concurrent_mem: 128}
        cpu:
          inherits: _limits
          max_concurrent_cores: 16
          oversize: {max_concurrent: 1, hard_max_cores: 100, reserve_pool: true}
          scheduling: {reject: [free]}
        gpu: {max_concurrent_gpus: 2, scheduling: {require: [gpu]}}
      destinations:
        cluster: {runner: slurm, max_cores: 8, scheduling: {accept: [gpu]}}
  jobs:
    - {job: {tool: t, user: a@b.org, active: [{pool: cpu, cores: 14}]}, expect: {pools: [cpu]}}
    - {job: {tool: t, user: a@b.org, active: [{pool: cpu, cores: 15}]}, expect: {status: wait}, says: cpu}
    - {job: {tool: t, user: a@b.org, active: [{pool: cpu, mem: 121}]}, expect: {status: wait}}
    - {job: {tool: t, user: a@b.org, active: [{pool: cpu, cores: 24, oversize: true}]}, expect: {status: wait}}
    - {job: {tool: upload, user: a@b.org, active: [{pool: cpu, cores: 16}]}, expect: {pools: []}}
    - {job: {tool: wide, user: a@b.org}, expect: {cores: 8, pools: [cpu]}}
    - {job: {tool: wide, user: a@b.org, active: [{pool: cpu, cores: 24, oversize: true}]}, expect: {status: wait}}
    - {job: {tool: vast, user: a@b.org}, expect: {status: refused}, says: cpu}
    - {job: {tool: vast}, expect: {cores: 8}}
    - {job: {tool: train, user: a@b.org}, expect: {pools: [cpu, gpu]}}
    - {job: {tool: train_big, user: a@b.org}, expect: {status: refused}, says: gpu}
    - {job: {tool: train_big, user: {email: a@b.org, roles: [power]}}, expect: {gpus: 4}}
