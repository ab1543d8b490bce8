- name: rules run in order, and each that holds is laid over the entry
  both: true
  rules:
    - |
      tools:
        fold:
          cores: 1
          mem: cores * 2
          rules:
            - {if: input_size > 1, cores: 4, params: {size: medium, kept: 1}}
            - {if: input_size > 3, cores: 8, params: {size: large}, scheduling: {require: [big]}}
            - {if: false, cores: 99}
            - {if: input_size > 7, fail: "{input_size:.0f} GiB is too much for {tool.id}"}
      destinations:
        local: {runner: local}
        big: {runner: slurm, scheduling: {require: [big]}}
  jobs:
    - {job: {tool: fold}, expect: {cores: 1, destination: local}}
    - {job: {tool: fold, inputs: [{size: 2147483648}]}, expect: {cores: 4, mem: 8}}
    - {job: {tool: fold, inputs: [{size: 4294967296}]}, expect: {mem: 16, destination: big, params: {size: large, kept: 1}}}
    - {job: {tool: fold, inputs: [{size: 8589934592}]}, expect: {status: refused, message: 8 GiB is too much for fold}}

- name: a nested parameter and a version choose the GPU
  both: true
  rules:
    - |
      tools:
        .*/learn/.*:
          cores: 1
          rules:
            - if: |
                «model = job.get_param_values(app).get("model", {})
                model.get("kind") == "GNN" and¦let model = job.get_param_values(app).model;
                model?.kind == "GNN" &&» helpers.tool_version_gte(tool, "1.1.11+galaxy0")
              gpus: 1
              cores: 20
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: shed/learn/1.1.11+galaxy0, params: {model: {kind: GNN}}}, expect: {gpus: 1, cores: 20}}
    - {job: {tool: shed/learn/1.1.9+galaxy5, params: {model: {kind: GNN}}}, expect: {gpus: null}}
    - {job: {tool: shed/learn/2.0, params: {model: {kind: other}}}, expect: {gpus: null}}
    - {job: {tool: shed/learn/2.0}, expect: {cores: 1}}

- name: a rule with a parent's id changes that rule, and a repeated id drops the first
  both: true
  rules:
    - |
      tools:
        .*: {rules: [{id: guard, if: true, fail: closed}]}
        open: {rules: [{id: guard, if: false}]}
        open_twice: {rules: [{id: size, if: true, cores: 2}, {id: size, if: true, mem: 3}]}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: other}, expect: {status: refused, message: closed}}
    - {job: {tool: open_twice}, expect: {cores: null, mem: 3}}

- name: execute changes the entity, and the rule's other keys are dropped
  both: true
  rules:
    - |
      tools:
        fold:
          cores: 2
          env: {A: one}
          params: {z: 1, a: 2, back: 3}
          rules:
            - if: true
              gpus: 4
              execute: |
                entity.cores += 1;
                entity.mem = "cores * 10";
                entity.params["spec"] = "-c {cores}";
                entity.params.«pop¦remove»("back");
                entity.env.«append({"name": "B", "value": "{mem}"})¦push(#{name: "B", value: "{mem}"})»;
                entity.env[0]["value"] += "!";
                entity.context["queue"] = "long";
      destinations: {local: {runner: local, params: {queue: "{queue}"}}}
  jobs:
    - job: {tool: fold}
      expect: {cores: 3, mem: 30, gpus: null, env: [{name: A, value: one!}, {name: B, value: "30"}], params: {z: 1, a: 2, back: 3, spec: -c 3, queue: long}}

- name: execute changes the tags
  both: true
  rules:
    - |
      tools:
        .*: {scheduling: {prefer: [near]}}
        override:
          rules:
            - if: true
              execute: |
                «from tpv.core.entities import TagType¦»
                entity.tpv_tags.add_tag_override(TagType.REJECT, "near")
        combine:
          rules:
            - if: true
              execute: |
                «from tpv.core.entities import SchedulingTags¦»
                entity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(«require=["far"]¦named(#{require: ["far"]})»))
        append: {rules: [{if: true, execute: 'entity.tpv_tags.require.«append¦push»("far")'}]}
        read:
          params:
            tags: |-
              {«[tag.value for tag in entity.tpv_tags.filter(tag_value="near")]¦entity.tpv_tags.filter(named(#{tag_value: "near"})).map(|tag| tag.value)»}
            count: "{«len(list(entity.tpv_tags.tags))¦entity.tpv_tags.tags.len()»}"
      destinations:
        far: {runner: pulsar, scheduling: {accept: [far]}}
        near: {runner: slurm, scheduling: {accept: [near]}}
  jobs:
    - {job: {tool: read}, expect: {candidates: [near, far], params: {tags: "['near']", count: "2"}}}
    - {job: {tool: override}, expect: {candidates: [far]}}
    - {job: {tool: combine}, expect: {candidates: [far]}}
    - {job: {tool: append}, expect: {candidates: [far]}}

- name: a change in place lasts for one decision
  both: true
  tpv: false
  rules:
    - |
      tools:
        fold:
          params: {n: 0}
          rules: [{if: true, execute: 'entity.params["n"] += 1'}]
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: fold}, expect: {params: {n: 1}}}
    - {job: {tool: fold}, expect: {params: {n: 1}}}

- name: rule code refuses or waits
  both: true
  rules:
    - |
      tools:
        refuse:
          rules:
            - if: true
              execute: |
                «from galaxy.jobs.mapper import JobMappingException
                raise JobMappingException¦refuse»("not today")
        wait:
          rules:
            - if: true
              execute: |
                «from galaxy.jobs.mapper import JobNotReadyException
                raise JobNotReadyException¦wait»()
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: refuse}, expect: {status: refused, message: not today}}
    - {job: {tool: wait}, expect: {status: wait}}

- name: a condition sees sizes as written, and not the context of an earlier rule
  rules:
    - |
      tools:
        text: {cores: 4, mem: cores * 60, rules: [{if: entity.mem > 180, gpus: 1}]}
        early: {cores: 4, rules: [{if: cores > 2, gpus: 1}]}
        context: {context: {big: false}, rules: [{if: true, context: {big: true}}, {if: big, mem: 99}], params: {big: "{big}"}}
      destinations: {local: {runner: local}}
  jobs:
    - {job: {tool: text}, expect: {status: error, error: TypeError}}
    - {job: {tool: early}, expect: {status: error, error: NameError}}
    - {job: {tool: context}, expect: {mem: null, params: {big: "True"}}}

- name: the mapper gives the other destinations
  both: true
  rules:
    - |
      tools:
        fold: {cores: 'mapper.destinations["big"].max_accepted_cores', params: {count: "{«len(mapper.destinations)¦mapper.destinations.len()»}"}}
      destinations:
        small: {runner: local, max_accepted_cores: 2}
        big: {runner: slurm, max_accepted_cores: 48}
  jobs:
    - {job: {tool: fold}, expect: {destination: big, cores: 48, params: {count: "2"}}}
