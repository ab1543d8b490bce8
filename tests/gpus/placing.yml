# Each case has `tool` (the entry of the job's tool) or whole `rules`, and perhaps `nodes` or a `destination` in place
# of site.yml, and more of a `job`. It expects keys of the `decision`, the node types that it `fits`, parts of its
# `message`, its `warnings` (none unless listed), a `load_error`, or the output for some targets.
- case: fit says how many jobs a node holds and what stops more
  tool: {cores: 8, mem: 16, gpus: 1}
  decision: {fit: [{nodes: small, jobs_per_node: 1, limited_by: gpus}, {nodes: big, jobs_per_node: 4, limited_by: gpus}]}
- case: a job without GPUs fits by cores or memory
  tool: {cores: 2, mem: 16}
  decision: {fit: [{nodes: small, jobs_per_node: 4, limited_by: mem}, {nodes: big, jobs_per_node: 32, limited_by: cores}]}
- case: exclusive is one job a machine, and leaves cores alone
  tool: {cores: 2, gpus: 1, exclusive: true, accelerator: {models: A100}}
  decision: {cores: 2, exclusive: true, fit: [{nodes: big, jobs_per_node: 1, limited_by: exclusive}]}
- case: cores strand GPUs
  tool: {cores: 32, gpus: 1}
  warnings: {stranded-gpus: "run out of cores with 2 of 4 GPUs left idle: each takes 32 of 64 cores, and 16 cores or less"}
- case: memory strands GPUs
  tool: {mem: 300, gpus: 1}
  warnings: {stranded-gpus: run out of memory with 3 of 4 GPUs}
- case: one node must hold the whole job
  nodes: [{name: wide, cores: 64, mem: 16}, {name: deep, cores: 4, mem: 512}]
  tool: {cores: 8, mem: 64}
  decision: {status: no_destination}
  message: [8 cores and 64 GiB, "`wide` has only 16 GiB", "`deep` has only 4 cores"]

- {case: a 16 GB T4 has 16, tool: {gpus: 1, accelerator: {min_mem: 16}}, fits: [small, big]}
- {case: memory as a size, tool: {gpus: 1, accelerator: {min_mem: 16385M}}, fits: [big]}
- {case: capability, tool: {gpus: 1, accelerator: {min_compute: 8.0}}, fits: [big]}
- {case: count, tool: {gpus: 2}, fits: [big]}
- {case: a model by Google's name, tool: {gpus: 1, accelerator: {models: [nvidia-tesla-t4]}}, fits: [small]}
- {case: a model by its driver's name, tool: {gpus: 1, accelerator: {models: [NVIDIA A100-SXM4-80GB]}}, fits: [big]}
- {case: an excluded model, tool: {gpus: 1, accelerator: {exclude_models: [t4]}}, fits: [big]}
- case: the other size of a model is not that model
  tool: {gpus: 1, accelerator: {models: [A100 40GB]}}
  decision: {status: no_destination}
- case: a refusal says what was asked and what each destination has
  tool: {gpus: 1, accelerator: {models: [A10], min_mem: 20}}
  message:
    - "cluster: no node holds 1 GPU of model A10, with at least 20 GiB"
    - "`small` has 1 x Tesla T4, which is not A10 and has 16 GiB, under the 20 needed"
    - "`big` has 4 x A100, which is not A10"
- case: capability 10 is above 9
  nodes: [{name: b, gpus: 1, gpu_model: B200}, {name: l, gpus: 1, gpu_model: L4}, {name: m, gpus: 1, gpu_model: MI300X}]
  tool: {gpus: 1, accelerator: {min_compute: sm_90}}
  fits: [b]
- case: an API implies its vendor
  nodes: &vendors [{name: n, gpus: 1, gpu_model: L4}, {name: a, gpus: 1, gpu_model: AMD Instinct MI210}]
  tool: {accelerator: rocm}
  fits: [a]
- {case: OpenCL runs on both, nodes: *vendors, tool: {accelerator: opencl}, fits: [n, a]}
- case: a model of several sizes counts as its smallest
  nodes: [{name: a, gpus: 1, gpu_model: A100}]
  tool: {gpus: 1, accelerator: {min_mem: 50}}
  message: ["has 40 GiB (its smallest size; give the node `gpu_mem`)"]
- case: a card that is not described meets no need
  nodes: [{name: a, gpus: 1}]
  tool: {gpus: 1, accelerator: {exclude_models: T4}}
  message: [may be an excluded model]
- case: a site adds a model, with its own spelling
  rules:
    global: {gpu_models: {Z90: {vendor: nvidia, mem: 36, compute: "9.5", aliases: [zebra]}}}
    tools: {job: {gpus: 1, accelerator: {models: [zebra], min_mem: 36, min_compute: 9}}}
  nodes: [{name: z, gpus: 1, gpu_model: NVIDIA Z90}, {name: h, gpus: 1, gpu_model: H100}]
  fits: [z]

- case: a job that has not said that a slice will do gets a whole card
  nodes: &sliced [{name: whole, gpus: 2, gpu_type: a100}, {name: slices, gpus: 7, gpu_type: a100_1g.5gb}]
  tool: {gpus: 1}
  fits: [whole]
- {case: a slice has its own memory, nodes: *sliced, tool: {gpus: 1, accelerator: {min_mem: 6}}, fits: [whole]}
- {case: a slice that is enough, nodes: *sliced, tool: {gpus: 1, accelerator: {min_mem: 5}}, fits: [whole, slices]}
- {case: two slices are not two cards, nodes: *sliced, tool: {gpus: 2, accelerator: {min_mem: 5}}, fits: [whole]}
- {case: whole bars slices, nodes: *sliced, tool: {gpus: 1, accelerator: {min_mem: 5, whole: true}}, fits: [whole]}
- {case: a slice by name, nodes: *sliced, tool: {accelerator: A100 MIG 1g.5gb}, fits: [slices]}
- case: a shared card holds several jobs
  nodes: &shared [{name: shared, cores: 64, gpus: 2, gpu_model: L40S, gpu_shares: 4}]
  tool: {gpus: 0.25, accelerator: {min_mem: 12}}
  decision: {fit: [{nodes: shared, jobs_per_node: 8, limited_by: gpus}]}
- case: a share has its part of the memory
  nodes: *shared
  tool: {gpus: 0.25, accelerator: {min_mem: 13}}
  message: [has 12 GiB in this job's share]
- case: a fraction of a card that is not shared takes all of it
  tool: {gpus: 0.5}
  warnings: {gpus-rounded-up: takes 1 whole card}

- case: optional runs without a GPU when none fits, and sizes follow
  tool: {gpus: 1, cores: 2 if gpus else 12, accelerator: {min_mem: 100, optional: true}}
  decision: {gpus: 0, cores: 12, accelerator: null}
  warnings: {optional-gpu-dropped: 1 GPU with at least 100 GiB}
- case: optional prefers a later destination that has the GPU
  rules:
    tools: {job: {gpus: 1, accelerator: {optional: true}}}
    destinations: {plain: {nodes: [{cores: 8}]}, cards: {nodes: [{gpus: 1}]}}
  decision: {destination: cards, gpus: 1, candidates: [cards]}

- case: a GPU job that asks for none
  tool: {accelerator: {min_mem: 20}}
  warnings: {gpu-not-requested: may share a card}
- case: a container that takes GPUs which the job did not ask for
  tool: {params: {docker_enabled: true, docker_run_extra_arguments: --gpus all}}
  warnings: {gpu-not-requested: lets GPUs into its container}
- case: a role's limit on cards says nothing of jobs without one
  rules: {tools: {job: {cores: 1}}, roles: {student: {accelerator: {exclude_models: [A100]}}}}
  job: {user: {email: ann@example.org, roles: [student]}}
  fits: [small, big]
- case: a container that is not given its GPU
  tool: {gpus: 1, params: {singularity_enabled: true}}
  warnings: {container-without-gpu: "`singularity_run_extra_arguments` has no `--nv`"}
- case: a template gives the container its GPU
  tool: {gpus: 1, params: {singularity_enabled: true, singularity_run_extra_arguments: "{render.apptainer}"}}
  decision: {params: {singularity_enabled: true, singularity_run_extra_arguments: "--nv ${CUDA_VISIBLE_DEVICES+--env=CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES}"}}
- case: a need that nothing checks is pointed out
  destination: {runner: local}
  tool: {accelerator: A100}
  decision: {fit: null, accelerator: {models: [A100]}}
  warnings: {accelerator-unchecked: lists no `nodes`}

- case: keys merge one by one through inheritance, rules, roles and users
  rules:
    tools:
      base: {abstract: true, gpus: 1, walltime: 1h, accelerator: {min_mem: 8, vendor: nvidia}}
      job: {inherits: base, accelerator: {min_compute: 7}, rules: [{if: true, accelerator: {min_mem: 20}}]}
    roles: {lab: {accelerator: {exclude_models: [H100]}}}
    users: {ann: {walltime: 1-12:00:00}}
  job: {user: {email: ann@example.org, roles: [lab]}}
  decision: {walltime: 129600, accelerator: {min_mem: 20, min_compute: "7.0", exclude_models: [H100], vendor: nvidia}}
- case: expressions see the sizes, and templates see the results
  tool:
    cores: 4
    gpus: 1
    walltime: cores * 900
    exclusive: cores > 8
    queue: "q{cores}"
    accelerator: {min_mem: cores * 5}
    params: {note: "{walltime} {queue} {accelerator['min_mem']}"}
  decision: {walltime: 3600, exclusive: false, queue: q4, params: {note: 3600 q4 20}}
  fits: [big]
- case: the same in Rhai
  rules:
    global: {language: rhai}
    tools:
      job:
        cores: 4
        gpus: 1
        walltime: if cores > 2 { "2h" } else { 60 }
        accelerator: {min_mem: cores * 5}
        params: {spec: "{render.slurm_gpus} {walltime}"}
  decision: {walltime: 7200, params: {spec: --gres=gpu:a100:1 7200}}
- case: rule code reads and changes the keys
  tool:
    gpus: 1
    accelerator: {min_mem: 4 * 5}
    rules: [{if: entity.walltime is None, execute: "entity.walltime = '2h'\nentity.accelerator['vendor'] = 'nvidia'"}]
  decision: {walltime: 7200, accelerator: {min_mem: 20, vendor: nvidia}}
- case: a context variable keeps its name
  tool: {walltime: 1h, context: {walltime: "9:00"}, params: {time: "{walltime}"}}
  decision: {walltime: 3600, params: {time: "9:00"}}
- case: usegalaxy.eu's context variables count as models
  tool: {gpus: 1, context: {exclude_gpu_models: [Tesla T4], include_gpu_models: [Tesla T4, NVIDIA A100 80GB PCIe]}}
  fits: [big]
- case: but only where there are nodes, and rules without the new keys gain none
  destination: {runner: local}
  tool: {gpus: 1, context: {exclude_gpu_models: [Tesla T4]}, params: {docker_enabled: true}}
  decision: {status: ok, accelerator: null, fit: null, walltime: null}
- case: a destination's bound shrinks the job before it is held against the nodes
  destination: {max_cores: 8, nodes: [{name: a, cores: 8}]}
  tool: {cores: 32}
  fits: [a]
- case: a destination whose rule outgrows its nodes passes the job on
  rules:
    tools: {job: {cores: 2}}
    destinations: {first: {nodes: [{cores: 4}], rules: [{if: true, cores: 8}]}, second: {}}
  decision: {destination: second}
- case: queue and time limit rule out node types
  destination:
    queue: short
    nodes: [{name: a, queue: long}, {name: b, queue: [short], max_walltime: 1h}, {name: c, max_walltime: 1d}]
  tool: {walltime: 2h}
  fits: [c]
- case: each partition keeps its own limit
  nodes: &partitions
    - {name: n, cores: 32, mem: 128, max_walltime: 7d, queue: [short, long], queue_limits: {short: {max_walltime: 1h, max_cores: 8, max_mem: 16}}}
  tool: {walltime: 3d, queue: short}
  message: ["`n` allows only 1h in queue `short`"]
- {case: and of memory, nodes: *partitions, tool: {mem: 17, queue: short}, message: [allows only 16 GiB in queue `short`]}
- case: a partition's cores are all that its jobs can fill
  nodes: *partitions
  tool: {cores: 2, queue: short}
  decision: {fit: [{nodes: n, jobs_per_node: 4, limited_by: cores}]}
- case: a job with no queue is sent only where it can run
  nodes: *partitions
  tool: {walltime: 3d}
  targets: {slurm: {has: ["--partition=long\n"]}, nextflow: {has: ["queue = 'long'"]}}
- {case: or to both, nodes: *partitions, tool: {walltime: 1h}, targets: {slurm: {has: ["--partition=short,long\n"]}}}
- case: limits for a queue that the node is not in
  nodes: [{queue: long, queue_limits: {shrot: {max_cores: 7}}}]
  tool: {}
  load_error: ["max_cores: 7", is not in that queue]

- case: two kinds of card share one set of cores
  nodes: &mixed
    - {name: a, cores: 32, mem: 256, gpus: 2, gpu_model: A100}
    - {name: t, same_machines_as: a, gpus: 2, gpu_model: T4}
  tool: {cores: 16, gpus: 1}
  decision: {fit: [{nodes: a, jobs_per_node: 2, limited_by: cores}]}
  warnings: {stranded-gpus: "2 of 4 GPUs left idle: each takes 16 of 32 cores, and 8 cores or less"}
- {case: and their cards add up, nodes: *mixed, tool: {cores: 8, gpus: 1}, decision: {fit: [{nodes: a, jobs_per_node: 4, limited_by: gpus}]}}
- {case: unless one will not do, nodes: *mixed, tool: {accelerator: T4}, decision: {fit: [{nodes: t, jobs_per_node: 2, limited_by: gpus}]}}
- {case: the second has the first's size, nodes: *mixed, tool: {cores: 33, accelerator: T4}, message: [has only 32 cores]}
- {case: a job without GPUs meets them once, nodes: *mixed, tool: {cores: 8}, fits: [a]}
- case: entries with the same hosts are one machine too
  nodes:
    - {name: a, cores: 32, gpus: 2, gpu_model: A100, hosts: [n1]}
    - {name: t, cores: 32, gpus: 2, gpu_model: T4, hosts: [n1]}
  tool: {cores: 32, gpus: 2}
  decision: {fit: [{nodes: a, jobs_per_node: 1, limited_by: cores}]}
  warnings: {stranded-gpus: 16 cores or less}
- case: an entry for each queue does not double the cards
  nodes: [{name: s, gpus: 2, gpu_model: T4, hosts: [n1], queue: short}, {name: l, gpus: 2, gpu_model: T4, hosts: [n1], queue: long}]
  tool: {gpus: 1}
  decision: {fit: [{nodes: s, jobs_per_node: 2, limited_by: gpus}]}
- case: a machine's size is given once
  nodes: [{name: a, cores: 8, gpus: 1}, {same_machines_as: a, mem: 4, gpus: 1}]
  tool: {}
  load_error: [mem, these are the machines of `a`]
- {case: the machines must come first, nodes: [{same_machines_as: later}], tool: {}, load_error: [later, no earlier node type]}

- case: where cards come only in shares, one GPU is one share
  nodes: &shared [{name: s, gpus: 2, gpu_model: L4, gpu_shares: 4, gpu_only_shares: true}]
  tool: {gpus: 1}
  decision: {fit: [{nodes: s, jobs_per_node: 8, limited_by: gpus}]}
  warnings: {gets-a-share: one share}
- {case: two shares are not two cards, nodes: *shared, tool: {gpus: 2}, message: [two of those may be one card]}
- {case: a share is not whole, nodes: *shared, tool: {gpus: 1, accelerator: {whole: true}}, message: [is not a whole card]}
- {case: nor has it all the memory, nodes: *shared, tool: {gpus: 1, accelerator: {min_mem: 20}}, message: [6 GiB in this job's share]}
- case: a whole card comes before a share
  nodes: [{name: s, gpus: 1, gpu_model: L4, gpu_shares: 4, gpu_only_shares: true}, {name: w, gpus: 1, gpu_model: L4}]
  tool: {gpus: 1}
  fits: [w]

- {case: Toil's short form sets gpus, tool: {accelerator: "cuda:2"}, decision: {gpus: 2, accelerator: {api: cuda}}}
- {case: a count, tool: {accelerator: 3}, decision: {gpus: 3}, fits: [big]}
- {case: a vendor in capitals is not a model, tool: {accelerator: NVIDIA}, decision: {accelerator: {vendor: nvidia}}}
- {case: Toil's dict, tool: {accelerator: {kind: gpu, brand: nvidia, model: t4}}, decision: {gpus: 1}, fits: [small]}
- {case: Toil's list adds up, tool: {accelerator: [a100, "a100:2"]}, decision: {gpus: 3}}
- {case: a model's name leaves gpus alone, tool: {gpus: 2, accelerator: a100}, decision: {gpus: 2}}
- case: the request sits under the tool's entry
  tool: {accelerator: {min_mem: 20}}
  job: {request: {walltime: 4h, accelerator: "cuda:2"}}
  decision: {gpus: 2, walltime: 14400, accelerator: {min_mem: 20, api: cuda}}
- case: a request is never code
  tool: {gpus: 1}
  job: {request: {accelerator: {min_mem: 2 * 8}}}
  decision: {status: error, error: InvalidJob}
- case: an expression that gives no time
  tool: {walltime: 0 - 5}
  decision: {status: error, error: ValueError}
  message: ["`walltime` must be seconds"]

- {case: a number that is a card, tool: {accelerator: "3090"}, load_error: ["'3090'", "ambiguous: Toil reads it as 3090 GPUs"]}
- {case: Slurm's form, tool: {accelerator: "gpu:a100:2"}, load_error: ["gpu:a100:2", "write `a100:2`"]}
- {case: a fraction, tool: {accelerator: "gpu:0.5"}, load_error: ["gpu:0.5", "write `gpus: 0.5`"]}
- {case: a negative count, tool: {accelerator: -1}, load_error: ["-1", whole number]}
- {case: two counts, tool: {gpus: 1, accelerator: "cuda:2"}, load_error: ["cuda:2", but `gpus` says 1]}
- {case: a misspelt key, tool: {accelerator: {min_men: 8}}, load_error: [min_men, did you mean `min_mem`]}
- {case: a misspelt vendor, tool: {accelerator: {vendor: nvida}}, load_error: [nvida, did you mean `nvidia`]}
- {case: an API of another vendor, tool: {accelerator: {vendor: amd, api: cuda}}, load_error: [cuda, no AMD card]}
- {case: a capability without its point, tool: {accelerator: {min_compute: 80}}, load_error: ["80", such as "8.0"]}
- {case: a time with no such unit, tool: {walltime: 4x}, load_error: [4x, a time such as `4h`]}
- {case: a misspelt node key, tool: {}, nodes: [{gpus: 1, gpu_modle: T4}], load_error: [gpu_modle, did you mean `gpu_model`]}
- {case: a card with no count, tool: {}, nodes: [{gpu_model: T4}], load_error: [gpu_model, no `gpus`]}
- {case: one name twice, tool: {}, nodes: [{name: a}, {name: a}], load_error: [a, two node types]}
