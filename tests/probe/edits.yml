# What `diff` must find with no jobs. In `rules`, «old¦new» marks an edit, and `---` starts another file.

a bound that only some inputs fall under:
  rules: |
    tools: {sort: {cores: 2, mem: 4 + input_size * 2}}
    destinations:
      small: {runner: slurm, max_accepted_mem: «70¦69.5»}
      big: {runner: slurm}
  standings: [changes_jobs]
  says: ["`max_accepted_mem` 70 -> 69.5", "destination: small -> big", sort]

a node that shrinks:
  rules: |
    tools: {sort: {cores: 2, mem: 4 + input_size ** 1.5}}
    destinations:
      small: {runner: slurm, nodes: [{name: one, cores: 8, mem: «90¦88»}]}
      big: {runner: slurm}
  standings: [changes_jobs]
  says: ["destination: small -> big"]

a default rule over the entries that set the same value:
  rules: |
    global: {default_inherits: base}
    tools:
      base:
        abstract: true
        mem: 3
        rules: [{id: interactive, if: tool.tool_type == 'interactive', «mem: 4, ¦»env: {SESSION: 'yes'}}]
      batch: {mem: 6}
      viewer: {mem: 32}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["largest rise: mem 4 -> 32 (viewer)", "largest cut: mem 4 -> 3 (a tool with no entry)"]

a partition that only a request reaches:
  rules: |
    tools: {.*: {}}
    destinations:
      cpu: {runner: slurm, queue: main, nodes: [{name: plain, cores: 64, mem: 500, max_walltime: 2d}]}
      gpu: {runner: slurm, queue: «cards¦crads», nodes: [{name: small, gpus: 4, gpu_model: T4, max_walltime: 2d}]}
      long: {runner: slurm, queue: «long¦lnog», min_accepted_gpus: 0, nodes: [{name: slow, cores: 8, mem: 8}]}
  standings: [changes_jobs, changes_jobs]
  says: ["queue: cards -> crads", "queue: long -> lnog"]

a later file over an entry:
  rules: |
    tools: {trainer: {gpus: 1}}
    destinations: {gpu: {runner: slurm, max_accepted_gpus: 4}}
    «¦---
    destinations: {gpu: {scheduling: {require: [drained]}}}»
  standings: [changes_jobs]
  says: ["destination `gpu`: `scheduling.drained` added (require)", broken]

a rank that asks the host:
  rules: |
    global: {default_inherits: base}
    tools:
      base:
        abstract: true
        rank: |
          busy = dict(app.model.session.query(app.model.Job.site).group_by(app.model.Job.site).all())
          sorted(candidate_destinations, key=lambda site: busy.get(site.id, 0))
      trimmer: {mem: «28¦14»}
    destinations:
      north: {runner: slurm}
      south: {runner: slurm, params: {account: «old¦new»}}
  standings: [changes_jobs, changes_jobs]
  says: ["mem: 28 -> 14", an idle server is assumed, on a busy server, "params.account: old -> new"]

a rank that no made-up server can satisfy:
  rules: |
    tools:
      trimmer:
        mem: «28¦14»
        rank: "candidate_destinations[:int(open('/etc/sites').read())]"
    destinations: {north: {runner: slurm}}
  standings: [changes_jobs]
  says: ["mem: 28 -> 14", could not be compared without the live host]

a rank that keeps only what the host says is up:
  rules: |
    tools:
      trimmer:
        mem: «28¦14»
        rank: "[site for site in candidate_destinations if app.monitor.is_up(site.id)]"
    destinations: {north: {runner: slurm}}
  standings: [changes_jobs]
  says: ["mem: 28 -> 14"]

a mistake behind a rule that asks the host:
  rules: |
    global: {default_inherits: base}
    tools:
      base: {abstract: true, rules: [{id: load, if: app.queue.count() > 5, cores: 1}]}
      trimmer: {mem: «2 * 4¦2 + 'G'»}
    destinations: {north: {runner: slurm}}
  standings: [changes_jobs]
  says: [broken, TypeError]

a branch that only an answer from the host opens:
  rules: |
    global: {default_inherits: base}
    tools:
      base:
        abstract: true
        rules:
          - id: courses
            if: user is not None
            execute: |
              import database
              running = set(database.courses())
              if running & {it.name for it in user.all_roles() if 'course' in it.name}:
                entity.params = {'group': '«class¦glass»'}
    destinations: {north: {runner: slurm}}
  standings: [changes_jobs]
  says: ["params.group: class -> glass"]

a rule behind two that refuse:
  rules: |
    tools:
      fold:
        rules:
          - {if: "not user or 'folding' not in [role.name for role in user.all_roles()]", fail: Ask first.}
          - {if: "helpers.tool_version_lt(tool, '2.3')", fail: Too old.}
          - {id: large, if: input_size > 50, mem: «200¦20»}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["mem: 200 -> 20", role folding]

a clamp in a variable that a rule for users reads:
  rules: |
    global: {default_inherits: base, context: {class_cores: «2¦8»}}
    tools:
      base: {abstract: true, cores: 1}
      align: {cores: 16, params: {native: "--cpus {cores}"}}
    users:
      base:
        abstract: true
        rules: [{if: "any(it.name.startswith('training') for it in user.all_roles())", max_cores: class_cores}]
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["cores: 2 -> 8 (1 setting with it)", of align]
  omits: [--cpus]

the time of day:
  rules: |
    tools:
      backup:
        rules:
          - id: nights
            if: "import datetime\nnow = datetime.datetime.now()\nnow.weekday() == 6 and now.hour >= «21¦22»"
            cores: 8
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["cores: 8 -> null", "T21:"]

a branch that chance takes:
  rules: |
    tools:
      fold: {cores: "import random\n«8¦4» if random.random() < 0.05 else 1"}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["cores: 8 -> 4", by chance]

one more branch in a pattern:
  rules: |
    tools: {"(bwa|star|«salmon¦salmon|kallisto»)$": {cores: 8}}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs, none_found]
  says: [kallisto]

patterns that overlap and change places:
  rules: |
    tools:
      «.*_gpu: {mem: 8}¦fold: {mem: 64}»
      «fold: {mem: 64}¦.*_gpu: {mem: 8}»
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: [the order of tools, "mem: 64 -> 8"]

patterns that are apart and change places:
  rules: |
    tools:
      «sort: {mem: 8}¦fold: {mem: 64}»
      «fold: {mem: 64}¦sort: {mem: 8}»
    destinations: {cluster: {runner: slurm}}
  standings: [harmless]
  says: [no name matches two of the patterns]

rules that change places:
  rules: |
    tools:
      sort:
        rules:
          - {if: input_size > «10, mem: 8¦20, mem: 16»}
          - {if: input_size > «20, mem: 16¦10, mem: 8»}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["`rules` reordered", "mem: 16 -> 8"]

files that change places:
  rules: |
    tools: {sort: {mem: «8¦16»}}
    destinations: {cluster: {runner: slurm}}
    ---
    tools: {sort: {mem: «16¦8»}}
  standings: [harmless, changes_jobs]
  says: ["mem: 16 -> 8"]

a destination that a preference and a role lead to:
  rules: |
    tools:
      .*:
        rules:
          - if: user is not None and user.extra_preferences.get('site') == 'far'
            scheduling: {require: [far]}
    roles: {staff: {scheduling: {accept: [staff]}}}
    destinations:
      near: {runner: slurm}
      far:
        runner: pulsar
        scheduling: {require: [far, staff]}
        rules: [{id: big, if: input_size > 7, env: {SCRATCH: «/big¦/huge»}}]
  standings: [changes_jobs]
  says: ["env.SCRATCH: /big -> /huge", role staff, site=far]

a pool that shrinks:
  rules: |
    global: {resource_pool_store: {class: memory}}
    tools: {sort: {cores: 4}}
    pools: {all: {max_concurrent_cores: «32¦16»}}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["status: ok -> wait"]

edits that cannot matter:
  rules: |
    global: {context: {unused: «1¦2»}}
    tools:
      _spare: {abstract: true, cores: «1¦2»}
      sort:
        mem: «4¦8»
        cores: "2 «¦ # as measured»"
        «¦note: later»
        rules: [{id: parked, if: false, cores: «3¦4»}]
    destinations:
      cluster: {runner: slurm}
      closed: {runner: «slurm¦condor», scheduling: {require: [offline]}}
    ---
    tools: {sort: {mem: 16}}
  standings: [harmless, harmless, harmless, harmless, harmless]
  says:
    - "overridden at 1.yml:1"
    - no code reads it
    - only comments or blank lines differ
    - nothing inherits it
    - its condition is `false`
    - requires the tag `offline`
    - the format has no such key

a comment sign in a text is no comment:
  rules: |
    tools: {sort: {cores: "len('# «a¦ab»')"}}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["cores: 3 -> 4"]

a variable that code reads without naming it:
  rules: |
    tools: {sort: {context: {spare: «1¦2»}, cores: sum(entity.context.values())}}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["cores: 1 -> 2"]

a condition that the search cannot meet:
  rules: |
    tools:
      sort: {rules: [{id: rare, if: "job.id % 9973 == 4242", cores: «3¦4»}]}
    destinations: {cluster: {runner: slurm}}
  standings: [none_found]
  says: [none of the jobs tried fires the rule, 1 edit is not shown to be harmless]

an edit gets no credit for what another does:
  rules: |
    global: {default_inherits: base}
    tools:
      base:
        abstract: true
        rules: [{id: idle, if: true, execute: «unused = 1¦unused = 2»}]
      sort.*: {mem: «4¦8»}
      sort: {mem: «16¦32», cores: 2}
    destinations: {cluster: {runner: slurm}}
  standings: [none_found, none_found, changes_jobs]
  says: ["in the jobs tried, it is overridden at 0.yml:7"]

a role's limit on time that only a long request meets:
  rules: |
    roles: {guest: {max_walltime: «2h¦90min»}}
    destinations: {cluster: {runner: slurm}}
  standings: [changes_jobs]
  says: ["walltime: 7200 -> 5400"]

a destination's limit on time that only a long request meets:
  rules: |
    destinations: {cluster: {runner: slurm, max_walltime: «2d¦1d»}}
  standings: [changes_jobs]
  says: ["walltime: 172800 -> 86400"]

a rank that goes on without the host, and an edit that only a busy server shows:
  rules: |
    tools:
      trimmer:
        rank: |
          try:
              busy = {row[0]: «row[-1]¦-row[-1]» for row in app.model.context.execute("select")}
          except Exception:
              busy = {}
          sorted(candidate_destinations, key=lambda site: busy.get(site.id, 0))
    destinations: {north: {runner: slurm}, south: {runner: slurm}}
  standings: [changes_jobs]
  says: [on a busy server]
