# The form is that of placing.yml. Under `targets`, each expects parts that its output `has` or `lacks`, a warning that
# it `warns` of or that it `is_silent`, or the reason why it is `refused`.
# tests/schedulers has real programs judge the output.
- case: memory becomes a type where a target cannot say it
  tool: {cores: 4, mem: 1.5, gpus: 2, accelerator: {min_mem: 20}}
  targets:
    slurm: {has: ["#SBATCH --cpus-per-task=4\n#SBATCH --mem=1536M\n#SBATCH --gres=gpu:a100:2\n"]}
    htcondor: {has: ["request_gpus = 2\nrequire_gpus = GlobalMemoryMb >= 20480\n"]}
    kubernetes: {has: ['"nvidia.com/gpu": 2', '"a100"'], lacks: ['"t4"']}
    nextflow: {has: ["clusterOptions = '--gres=gpu:a100:2'", "accelerator = [request: 2, limit: 2]"]}
    toil: {has: ['"model": "a100"'], warns: toil-drops-model}
    docker: {refused: cannot choose a card}
    apptainer: {refused: cannot choose a card}
- case: with no nodes it is refused
  destination: {runner: slurm}
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  warnings: {accelerator-unchecked: ""}
  targets:
    slurm: {refused: list the destination's `nodes`}
    nextflow: {refused: list the destination's `nodes`}
    toil: {refused: list the destination's `nodes`}
- case: lossy prints the rest, and warns
  destination: {render: {lossy: true}}
  tool: {gpus: 1, walltime: 1h, accelerator: {min_mem: 20}}
  warnings: {accelerator-unchecked: ""}
  targets:
    slurm: {has: ["--gres=gpu:1\n"], warns: requirement-dropped}
    docker: {has: [--gpus 1], warns: requirement-dropped}
- case: rules with none of the new keys can be rendered
  destination: {runner: slurm}
  tool: {cores: 2, mem: 3.8, gpus: 1}
  targets: {slurm: {has: [--mem=3892M, "--gres=gpu:1\n"]}, docker: {has: [--cpus 2 --memory 3892m --gpus 1]}}
- case: nothing is written as zero, which means everything to Slurm
  tool: {cores: 0, mem: 0, gpus: 0, walltime: 0}
  targets: {slurm: {has: [--cpus-per-task=1], lacks: [--mem, --time, --gres]}, docker: {lacks: [--gpus, --memory]}}
- case: the site chooses --gpus
  destination: {render: {slurm_gpus: gpus}, nodes: [{gpus: 2, gpu_type: t4}]}
  tool: {accelerator: "T4:2"}
  targets: {slurm: {has: ["--nodes=1\n#SBATCH --gpus=t4:2"], lacks: [--gres]}}
- case: of several types that qualify, Slurm is given the smallest
  nodes: [{gpus: 1, gpu_type: h100}, {gpus: 1, gpu_type: a40}, {gpus: 1, gpu_type: t4}]
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  targets: {slurm: {has: ["--gres=gpu:a40:1"], warns: gpu-choice-narrowed}}
- case: with no queue, it keeps to the first partition that has one
  nodes: [{gpus: 1, gpu_type: a100, queue: gpu}, {gpus: 1, gpu_type: t4, queue: gpu}, {gpus: 1, gpu_type: l4, queue: other}]
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  targets: {slurm: {has: ["--partition=gpu\n", "--gres=gpu:a100:1"]}}
- case: features keep them all
  nodes:
    - {gpus: 1, gpu_type: h100, features: [nvidia, hopper]}
    - {gpus: 1, gpu_type: a40, features: [nvidia, ampere]}
    - {gpus: 1, gpu_type: t4, features: [nvidia]}
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  targets: {slurm: {has: ["--gres=gpu:1\n", '--constraint="ampere|hopper"']}}
- case: but not on a machine with both kinds
  nodes:
    - {gpus: 1, gpu_model: A40, features: [a40], hosts: [n1]}
    - {gpus: 1, gpu_model: T4, features: [t4], hosts: [n1]}
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  targets: {slurm: {refused: tell the cards apart}}
- case: one type for two sizes of card is not enough
  nodes: [{gpus: 1, gpu_type: a100, gpu_mem: 40}, {gpus: 1, gpu_type: a100, gpu_mem: 80}]
  tool: {gpus: 1, accelerator: {min_mem: 60}}
  targets:
    slurm: {refused: tell the cards apart}
    toil: {refused: a `gpu_type` of their own}
    kubernetes: {has: [nvidia.com/gpu.memory]}
- case: a type that would add an option is refused
  nodes: [{gpus: 1, gpu_model: T4, gpu_type: "t4:1,gpu:a100"}]
  tool: {accelerator: T4}
  targets: {slurm: {refused: cannot be a GPU type}, kubernetes: {refused: cannot be the value of a label}}
- case: shares of a card
  nodes: [{gpus: 1, gpu_model: L4, gpu_shares: 8, gpu_resource: nvidia.com/gpu.shared}]
  tool: {gpus: 0.25}
  targets: {slurm: {has: ["--gres=shard:2"]}, kubernetes: {has: ['"nvidia.com/gpu.shared": 1']}}
- case: two time slices are not two cards
  nodes: [{gpus: 2, gpu_model: L4, gpu_shares: 8}]
  tool: {gpus: 2}
  targets: {slurm: {has: ["--gres=gpu:2"]}, kubernetes: {refused: needs whole cards}}
- case: AMD
  nodes: [{gpus: 1, gpu_model: MI210}]
  tool: {gpus: 1}
  targets:
    docker: {has: [--device /dev/kfd --device /dev/dri], lacks: [--gpus]}
    apptainer: {has: [--rocm], lacks: [--nv]}
    kubernetes: {has: ['"amd.com/gpu": 1']}
- case: a container has no time limit and no machine of its own
  tool: {walltime: 1h, exclusive: true}
  targets: {docker: {refused: no time limit}, apptainer: {refused: cannot keep other jobs off}, toil: {refused: exclusive}}
- case: a template that cannot be filled refuses the job
  destination: {params: {native_specification: "{render.slurm}"}}
  tool: {accelerator: A100}
  decision: {status: refused}
  message: [cannot be written for slurm]

- case: slurm-drmaa takes bare MiB, hours and no quotes
  destination:
    queue: main
    render: {slurm_version: 24.05, slurm_gpus: gpus}
    nodes: [{gpus: 1, gpu_model: A100, features: [a]}, {gpus: 1, gpu_model: A40, features: [b]}, {gpus: 1, gpu_model: T4}]
    params: {native_specification: "{render.drmaa}"}
  tool: {cores: 4, mem: 16, walltime: 36h 10s, gpus: 1, exclusive: true, accelerator: {min_mem: 30}}
  decision:
    params: {native_specification: "--partition=main --cpus-per-task=4 --mem=16384 --time=36:01:00 --gres=gres/gpu:1 --constraint=a|b --exclusive"}
- case: the prefix of a GRES goes by Slurm's version
  destination: {render: {slurm_version: 20.11.9}, params: {a: "{render.drmaa_gpus}"}}
  tool: {gpus: 2}
  decision: {params: {a: "--gres=gpu:2"}}
- case: and an assumed one is warned of
  destination: {params: {a: "{render.drmaa_gpus}"}}
  tool: {gpus: 2}
  decision: {params: {a: "--gres=gres:gpu:2"}}
  warnings: {slurm-version-assumed: slurm_version}
- {case: a version that is none, destination: {render: {slurm_version: new}}, tool: {}, load_error: [new, a version such as]}
- case: a blank would add an option for slurm-drmaa
  destination: {queue: "a --mem=0", params: {native_specification: "{render.drmaa}"}}
  tool: {}
  message: [knows no quoting]

- case: a native specification is carried over
  destination:
    runner: slurm
    params: {native_specification: "-p gpu -A lab --qos=high -c {cores} --mem={round(mem * 1024)} -t 30:00 --gres=gres/gpu:t4:1,gres/tmp:9", tmp_dir: true}
  tool: {cores: 4, mem: 3.8, gpus: 1}
  targets:
    slurm: {has: ["--partition=gpu\n", "--account=lab\n", "--qos=high\n", "--time=30:00:00\n", "--gres=gpu:t4:1,tmp:9\n", --mem=3892M], is_silent: true}
    nextflow: {has: ["queue = 'gpu'", "clusterOptions = '--gres=gpu:t4:1,tmp:9 --account=lab --qos=high --time=30:00:00'"]}
    htcondor: {lacks: [lab], warns: param-not-written}
    kubernetes: {warns: param-not-written}
    toil: {warns: param-not-written}
    docker: {warns: param-not-written}
- case: its tasks do not multiply the decision's cores
  destination: {runner: slurm, params: {nativeSpecification: "--nodes=1 --ntasks={cores}"}}
  tool: {cores: 4}
  targets: {slurm: {has: [--cpus-per-task=4, --nodes=1], lacks: [--ntasks], warns: param-not-written}}
- case: nor does its bare count undo the choice of card
  destination: {runner: slurm, nodes: [{gpus: 1, gpu_type: t4}, {gpus: 1, gpu_type: a40}], params: {native_specification: --gres=gpu:1}}
  tool: {accelerator: A40}
  targets: {slurm: {has: ["--gres=gpu:a40:1\n"], warns: param-not-written}}
- case: the card is chosen in its partition
  destination:
    nodes: [{gpus: 1, gpu_type: l4, queue: one}, {gpus: 1, gpu_type: a40, queue: two}, {gpus: 1, gpu_type: t4, queue: two}]
    params: {native_specification: --partition=two}
  tool: {gpus: 1, accelerator: {min_mem: 20}}
  targets: {slurm: {has: ["--partition=two\n", "--gres=gpu:a40:1"], is_silent: true}}
- case: the decision's queue stays
  destination: {runner: slurm, queue: one, params: {native_specification: "-p two --cpu-bind=cores"}}
  tool: {}
  targets: {slurm: {has: [--partition=one], lacks: [two, bind], warns: param-not-written}}
- case: another scheduler's specification is not Slurm's
  destination: {runner: drmaa, params: {native_specification: "-p 10 -pe smp 4"}}
  tool: {}
  targets: {slurm: {lacks: [partition], warns: param-not-written}}
- case: HTCondor's commands are carried over, and requirements add up
  destination:
    runner: condor
    params: {requirements: 'Group == "a"', request_memory: "{mem}G", +Owner: '"x"', submit_priority: 5, docker_enabled: true}
  tool: {mem: 3.8, exclusive: true}
  targets:
    htcondor: {has: [') && (Group == "a")', "request_memory = 3892\n", '+Owner = "x"', "\npriority = 5"], lacks: [docker, 3.8G], is_silent: true}
    nextflow: {has: ['(Group == "a")', "'priority = 5'"], lacks: [request_memory]}
    slurm: {lacks: [Group], warns: param-not-written}
- case: a parameter cannot add a line
  destination: {runner: condor, params: {requirements: "true\nrequest_gpus = 8"}}
  tool: {}
  targets: {htcondor: {lacks: [request_gpus], warns: param-not-written}}

- case: Apptainer is told the job's cards, which Galaxy would clear
  destination: {params: {singularity_enabled: true, singularity_run_extra_arguments: "{render.apptainer}"}}
  tool: {gpus: 1, walltime: 1h}
  decision:
    params: {singularity_enabled: true, singularity_run_extra_arguments: "--nv ${CUDA_VISIBLE_DEVICES+--env=CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES}"}
- case: a bare flag is warned of
  destination: {nodes: [{gpus: 4, gpu_model: T4}], params: {singularity_enabled: true, singularity_run_extra_arguments: --nv}}
  tool: {gpus: 1}
  warnings: {container-sees-every-gpu: CUDA_VISIBLE_DEVICES}
- case: unless the environment is kept
  destination:
    nodes: [{gpus: 4, gpu_model: T4}]
    params: {singularity_enabled: true, singularity_run_extra_arguments: --nv, singularity_cleanenv: false}
  tool: {gpus: 1}
  fits: [node1]
- case: a Pod avoids a model's slices and older spelling too
  destination: {runner: k8s}
  tool: {gpus: 1, accelerator: {exclude_models: [A100]}}
  warnings: {accelerator-unchecked: ""}
  targets: {kubernetes: {has: ['"NVIDIA-A100-SXM4-40GB-MIG-1g.5gb"', '"A100-SXM4-40GB"'], warns: exclusion-by-known-labels}}
- case: Google's whole cards are told from its slices of the same name
  nodes:
    - {gpus: 1, gpu_model: A100, gpu_type: nvidia-tesla-a100, gpu_label: cloud.google.com/gke-accelerator}
    - {gpus: 7, gpu_model: A100 MIG 1g.5gb, gpu_type: nvidia-tesla-a100, gpu_label: cloud.google.com/gke-accelerator, gpu_resource: nvidia.com/gpu}
  tool: {gpus: 1, accelerator: {min_mem: 30}}
  targets: {kubernetes: {has: [gke-gpu-partition-size, DoesNotExist]}}

- case: Google's T4 goes on an N1 machine that holds the job
  destination: &google {runner: google-batch}
  tool: {cores: 6, mem: 40, gpus: 1}
  targets: {nextflow: {has: ["[request: 1, limit: 1, type: 'nvidia-tesla-t4']", "machineType = 'n1-highmem-8'"]}}
- case: past the sizes that one T4 is sold with, the machine is custom
  destination: *google
  tool: {cores: 41, mem: 8, gpus: 1}
  targets: {nextflow: {has: ["machineType = 'custom-42-43008'"]}}
- case: Google has no machine with three
  destination: {runner: google-batch, nodes: [{gpus: 8, gpu_model: L4}]}
  tool: {gpus: 3}
  targets: {nextflow: {has: ["request: 4, limit: 4, type: 'nvidia-l4'", g2-standard-48], warns: gpus-rounded-up}}
- case: nor one with sixteen T4s
  destination: {runner: google-batch, nodes: [{gpus: 16, gpu_model: T4}]}
  tool: {gpus: 16}
  targets: {nextflow: {refused: no Google machine type}}
- case: PBS Pro gets the whole select
  destination: {runner: pbspro}
  tool: {cores: 4, mem: 8, gpus: 1}
  targets: {nextflow: {has: ["clusterOptions = '-l select=1:ncpus=4:mem=8192mb:ngpus=1'"]}}
- case: AWS Batch takes a count, and the whole node's cores stand for exclusive
  destination: {runner: awsbatch, nodes: [{cores: 48, gpus: 4, gpu_model: A10G}]}
  tool: {cores: 2, exclusive: true, accelerator: A10G}
  targets: {nextflow: {has: [cpus = 48, "accelerator = [request: 1, limit: 1]"], warns: exclusive-by-cores}}
- case: Azure Batch would ignore the GPU
  destination: {runner: azurebatch}
  tool: {gpus: 1}
  targets: {nextflow: {refused: ignores `accelerator`}}
- case: a runner that names no executor
  destination: {runner: pulsar}
  tool: {gpus: 1}
  targets: {nextflow: {refused: set `executor`}}
