# Each case has a `listing`, and the `nodes` and `warnings` that it gives, or the `line` and `error` of its refusal.
- case: scontrol, with like nodes made one type and a mixed node's cores written once
  listing: |
    NodeName=g01 Arch=x86_64 CoresPerSocket=16
       CPUAlloc=8 CPUEfctv=30 CPUTot=32
       AvailableFeatures=ib,vram80
       Gres=gpu:a100:4(S:0,1),tmp:100G
       OS=Linux 6.1.0 #1 SMP Gres
       RealMemory=263168 AllocMem=0 MemSpecLimit=1024
       State=MIXED Partitions=gpu,long
       CfgTRES=cpu=32,mem=257G,gres/gpu=4

    NodeName=g02 CPUEfctv=30 CPUTot=32 AvailableFeatures=ib,vram80 Gres=gpu:a100:4(S:0,1) RealMemory=262400 State=IDLE+DRAIN Partitions=gpu,long Reason=moved to NodeName=g09
    NodeName=mixed CPUTot=8 AvailableFeatures=(null) Gres=gpu:t4:2,gpu:nvidia_a100_3g.20gb:2,shard:t4:8 RealMemory=32768 Partitions=gpu
  nodes: |
    - {name: g, count: 2, cores: 30, mem: 256, gpus: 4, gpu_model: A100, gpu_mem: 80, gpu_type: a100, queue: [gpu, long], features: [ib, vram80], hosts: ["g[01-02]"]}
    - {name: mixed-t4, count: 1, cores: 8, mem: 32, gpus: 2, gpu_model: T4, gpu_mem: 16, gpu_type: t4, gpu_shares: 4, queue: gpu, hosts: [mixed]}
    - {name: mixed-a100-3g.20gb, same_machines_as: mixed-t4, count: 1, gpus: 2, gpu_model: A100 MIG 3g.20gb, gpu_mem: 20, gpu_type: nvidia_a100_3g.20gb}
  warnings: [node-unavailable, queue-limits-unknown]
- case: sinfo shows a node once for each partition, and an untyped card is told by its feature
  listing: |
    NODELIST|PARTITION|CPUS|MEMORY|GRES|AVAIL_FEATURES|TIMELIMIT
    c[08-11],c20|main*|64|512000|(null)|(null)|infinite
    v1|short|16|128000|gpu:4|v100|4:00:00
    v1|long|16|128000|gpu:4|v100|7-00:00:00
  nodes: &sinfo |
    - {name: c, count: 5, cores: 64, mem: 500, queue: main}
    - {name: v1, count: 1, cores: 16, mem: 125, gpus: 4, gpu_model: V100, max_walltime: "7d", queue: [short, long], queue_limits: {short: {max_walltime: "4h"}}, features: [v100], hosts: [v1]}
  warnings: [gpu-mem-assumed]
- case: sinfo pasted into a chat, with colours and a sum
  listing: "```\nNodeList,CPUs,Memory,GRES,Avail Features\n\e[1mn1\e[0m,8,8192,gpu:1,t4\nTotal,8,8192,,\n```\n"
  nodes: "- {name: n1, count: 1, cores: 8, mem: 8, gpus: 1, gpu_model: T4, gpu_mem: 16, features: [t4], hosts: [n1]}"
- case: sinfo without a header
  listing: |
    c[08-11],c20|main*|64|512000|(null)|(null)|infinite
    v1|short|16|128000|gpu:4|v100|4:00:00
    v1|long|16|128000|gpu:4|v100|7-00:00:00
  nodes: *sinfo
  warnings: [gpu-mem-assumed]
- case: sinfo's long form, under its date
  listing: |
    Thu Jan 15 12:00:00 2026
    NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON
    n1             1     main*        idle 8       1:8:1  16384        0      1   (null) none
  nodes: "- {name: n1, count: 1, cores: 8, mem: 16, queue: main}"
  warnings: [no-gres-column]
- case: the JSON of newer sinfo
  listing: >
    {"sinfo": [{"nodes": {"nodes": ["a1", "a2"]}, "cpus": {"minimum": 8}, "memory": {"minimum": 8192},
    "gres": {"total": "gpu:l4:1"}, "features": {"total": ""}, "partition": {"name": "gpu"},
    "max_mem_per_cpu": 18446744073709551614}]}
  nodes: '- {name: a, count: 2, cores: 8, mem: 8, gpus: 1, gpu_model: L4, gpu_mem: 24, gpu_type: l4, queue: gpu, hosts: ["a[1-2]"]}'
- case: HTCondor's totals, not what is left, and no dynamic slots
  listing: >
    [{"Machine": "n1", "SlotType": "Partitionable", "Cpus": 2, "Memory": 100, "GPUs": 0, "TotalSlotCpus": 16,
    "TotalSlotMemory": 65536, "TotalSlotGPUs": 4, "AssignedGPUs": "GPU-a,GPU-b,GPU-a,GPU-b",
    "GPUs_DeviceName": "NVIDIA L40S", "GPUs_GlobalMemoryMb": 45373, "GPUs_Capability": 8.9},
    {"Machine": "n1", "SlotType": "Dynamic", "Cpus": 14, "Memory": 65436, "GPUs": 4}]
  nodes: "- {name: n1, count: 1, cores: 16, mem: 64, gpus: 2, gpu_model: NVIDIA L40S, gpu_mem: 48, gpu_shares: 2, gpu_only_shares: true}"
- case: Kubernetes' units, cloud labels, time slices and closed nodes
  listing: >
    {"kind": "List", "items": [
    {"metadata": {"name": "gke", "labels": {"cloud.google.com/gke-accelerator": "nvidia-l4"}},
    "status": {"allocatable": {"cpu": "7910m", "memory": "32G", "nvidia.com/gpu": "1"}}},
    {"metadata": {"name": "shared", "labels": {"nvidia.com/gpu.product": "Tesla-T4-SHARED", "nvidia.com/gpu.replicas": "4",
    "nvidia.com/gpu.memory": "15360"}}, "status": {"allocatable": {"cpu": "8", "memory": "1Ti", "nvidia.com/gpu": "8"}}},
    {"metadata": {"name": "head"}, "status": {"allocatable": {"cpu": "2"}},
    "spec": {"taints": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}]}}]}
  nodes: |
    - {name: gke, count: 1, cores: 7.91, mem: 29.8, gpus: 1, gpu_model: nvidia-l4, gpu_type: nvidia-l4, gpu_label: cloud.google.com/gke-accelerator}
    - {name: shared, count: 1, cores: 8, mem: 1024, gpus: 2, gpu_model: Tesla-T4, gpu_mem: 16, gpu_type: Tesla-T4-SHARED, gpu_shares: 4, gpu_only_shares: true}
  warnings: [node-left-out]
- case: nvidia-smi, with reported memory made nominal
  listing: |
    index, uuid, name, memory.total [MiB], compute_cap
    0, GPU-1, NVIDIA H100 80GB HBM3, 81559 MiB, 9.0
    1, GPU-2, NVIDIA H100 80GB HBM3, 81559 MiB, 9.0
  nodes: &smi "- {name: h100, count: 1, gpus: 2, gpu_model: NVIDIA H100 80GB HBM3, gpu_mem: 80}"
  warnings: [host-size-unknown]
- case: nvidia-smi without header or units
  listing: "0, NVIDIA H100 80GB HBM3, 81559, 9.0\n1, NVIDIA H100 80GB HBM3, 81559, 9.0\n"
  nodes: *smi
  warnings: [host-size-unknown]
- case: nvidia-smi as a spreadsheet saves it
  listing: "GPUs of node 7;;\n;;\nName;Memory.total [MiB];Compute_cap\n\"NVIDIA H100 80GB HBM3\";81559;9,0\n;;\nNVIDIA H100 80GB HBM3;81559;9\n"
  nodes: *smi
  warnings: [host-size-unknown]
- case: a card that the catalogue lacks keeps its facts
  listing: "name, memory.total [MiB], compute_cap\nNVIDIA Z90, 20475 MiB, 9.5\n"
  nodes: '- {name: z90, count: 1, gpus: 1, gpu_model: NVIDIA Z90, gpu_mem: 20, gpu_compute: "9.5", gpu_vendor: nvidia}'
  warnings: [host-size-unknown]
- case: a partition with a limit beside one with none, and one that is closed
  listing: |
    NODELIST|PARTITION|AVAIL|CPUS|MEMORY|GRES|TIMELIMIT|MAX_CPUS_PER_NODE
    n1|debug*|up|32|131072|(null)|30:00|4
    n1|2024|down|32|131072|(null)|infinite|UNLIMITED
  nodes: '- {name: n1, count: 1, cores: 32, mem: 128, queue: [debug, "2024"], queue_limits: {debug: {max_walltime: "30m", max_cores: 4}}}'
  warnings: [queue-unavailable]
- case: scontrol's partitions after its nodes
  listing: |
    NodeName=n1 CPUTot=32 RealMemory=131072 State=IDLE Partitions=short,long

    PartitionName=short
       MaxNodes=UNLIMITED MaxTime=01:00:00 MaxCPUsPerNode=8
       State=UP DefMemPerNode=UNLIMITED MaxMemPerNode=16384
    PartitionName=long MaxTime=7-00:00:00 MaxCPUsPerNode=UNLIMITED State=UP MaxMemPerNode=UNLIMITED
  nodes: '- {name: n1, count: 1, cores: 32, mem: 128, max_walltime: "7d", queue: [short, long], queue_limits: {short: {max_walltime: "1h", max_cores: 8, max_mem: 16}}}'
- case: the partitions' limits in the JSON of newer sinfo
  listing: >
    {"sinfo": [{"nodes": {"nodes": ["n1"]}, "cpus": {"minimum": 8}, "memory": {"minimum": 8192},
    "partition": {"name": "short", "maximums": {"time": {"set": true, "infinite": false, "number": 90}}}},
    {"nodes": {"nodes": ["n1"]}, "cpus": {"minimum": 8}, "memory": {"minimum": 8192},
    "partition": {"name": "long", "maximums": {"time": {"set": false, "infinite": true, "number": 0}}}}]}
  nodes: '- {name: n1, count: 1, cores: 8, mem: 8, queue: [short, long], queue_limits: {short: {max_walltime: "1h 30m"}}}'
- case: sinfo without a header shortens round counts
  listing: |
    big|b|1.50K|1048576|(null)|(null)|infinite
    sh|b|1K+|1048576|gpu:l40s:8,shard:l40s:1K(S:0-1)|(null)|infinite
  nodes: |
    - {name: big, count: 1, cores: 1536, mem: 1024, queue: b}
    - {name: sh, count: 1, cores: 1024, mem: 1024, gpus: 8, gpu_model: L40S, gpu_mem: 48, gpu_type: l40s, gpu_shares: 128, queue: b, hosts: [sh]}
- case: HTCondor's backfill slots and repeated ads are no more hardware
  listing: >
    [{"Name": "slot1@n1", "Machine": "n1", "Cpus": 8, "Memory": 8192}, {"Name": "slot2@n1", "Machine": "n1", "Cpus": 8, "Memory": 8192},
    {"Name": "slot1@n1", "Machine": "n1", "Cpus": 8, "Memory": 8192},
    {"Name": "slot3@n1", "Machine": "n1", "Cpus": 16, "Memory": 16384, "BackfillSlot": true},
    {"Name": "slot2@n2", "Machine": "n2", "Cpus": 16, "Memory": 16384, "backfillslot": true}]
  nodes: '- {name: "n", count: 2, cores: 8, mem: 8}'
  warnings: [node-left-out]
- case: a card that HTCondor divides between two slots
  listing: >
    [{"Name": "slot1@ep", "Cpus": 4, "GPUs": 1, "AssignedGPUs": "GPU-a", "GPUs_DeviceName": "NVIDIA L40S", "GPUs_GlobalMemoryMb": 22686},
    {"Name": "slot2@ep", "Cpus": 4, "GPUs": 1, "AssignedGPUs": "GPU-a", "GPUs_DeviceName": "NVIDIA L40S", "GPUs_GlobalMemoryMb": 22686}]
  nodes: "- {name: ep, count: 2, cores: 4, gpus: 1, gpu_model: NVIDIA L40S, gpu_mem: 48, gpu_shares: 2, gpu_only_shares: true}"
  warnings: [gpu-in-several-slots]
- case: Google's slices, each shared by three Pods
  listing: >
    {"items": [{"metadata": {"name": "cut", "labels": {"cloud.google.com/gke-accelerator": "nvidia-tesla-a100",
    "cloud.google.com/gke-gpu-partition-size": "1g.5gb", "cloud.google.com/gke-max-shared-clients-per-gpu": "3"}},
    "status": {"allocatable": {"cpu": "12", "nvidia.com/gpu": "21"}}}]}
  nodes: "- {name: cut, count: 1, cores: 12, gpus: 7, gpu_model: nvidia-tesla-a100 MIG 1g.5gb, gpu_type: nvidia-tesla-a100, gpu_shares: 3, gpu_only_shares: true, gpu_label: cloud.google.com/gke-accelerator, gpu_resource: nvidia.com/gpu}"
- case: EKS offers one card four times, and a resource that is no card is not counted
  listing: >
    {"items": [{"metadata": {"name": "auto", "labels": {"eks.amazonaws.com/instance-gpu-name": "t4",
    "eks.amazonaws.com/instance-gpu-count": "1"}},
    "status": {"allocatable": {"cpu": "4", "nvidia.com/gpu": "4", "nvidia.com/gpumem": "15360"}}}]}
  nodes: "- {name: auto, count: 1, cores: 4, gpus: 1, gpu_model: t4, gpu_type: t4, gpu_shares: 4, gpu_only_shares: true, gpu_label: eks.amazonaws.com/instance-gpu-name}"
  warnings: [gpu-left-out]
- case: a card in MIG mode is not whole, and one with too little memory may not be
  listing: "name, memory.total [MiB], mig.mode.current\nNVIDIA A100-SXM4-40GB, 40960 MiB, Enabled\nNVIDIA A10, 4096 MiB, [N/A]\n"
  nodes: "- {name: a10, count: 1, gpus: 1, gpu_model: NVIDIA A10, gpu_mem: 4}"
  warnings: [gpu-left-out, host-size-unknown, gpu-may-be-part]
- case: sinfo without a header, and slices whose types have no point in their profile, or no profile
  listing: |
    a|p|8|8192|gpu:h100_3g40gb:2|(null)|infinite
    b|p|8|8192|gpu:a100_mig:7|(null)|infinite
    c|p|8|8192|gpu:a100-mig-10g:4|(null)|infinite
  nodes: |
    - {name: a, count: 1, cores: 8, mem: 8, gpus: 2, gpu_model: H100 MIG 3g.40gb, gpu_mem: 40, gpu_type: h100_3g40gb, queue: p, hosts: [a]}
    - {name: b, count: 1, cores: 8, mem: 8, gpus: 7, gpu_model: A100 MIG 1g.5gb, gpu_mem: 5, gpu_type: a100_mig, queue: p, hosts: [b]}
    - {name: c, count: 1, cores: 8, mem: 8, gpus: 4, gpu_model: A100 MIG 1g.10gb, gpu_mem: 10, gpu_type: a100-mig-10g, queue: p, hosts: [c]}
  warnings: [gpu-may-be-part, gpu-may-be-part]
- case: AMD's partitions are not dropped in silence
  listing: '{"items": [{"metadata": {"name": "mi"}, "status": {"allocatable": {"cpu": "4", "amd.com/cpx_nps4": "64"}}}]}'
  nodes: "- {name: mi, count: 1, cores: 4}"
  warnings: [gpu-left-out]

- {case: part of a core, listing: "NODELIST|CPUS|MEMORY|GRES\nn1|1.0001K|1|\n", line: 2, error: not `1.0001K`}
- {case: memory with a unit, listing: "NODELIST|CPUS|MEMORY|GRES\nn1|1|64G|\n", line: 2, error: number of MiB}
- case: a field that sinfo cut short
  listing: |
    NODELIST            CPUS                MEMORY              GRES
    n1                  8                   8192                gpu:a100:2,gpu:v100s
  line: 2
  error: looks cut short
- {case: plain sinfo, listing: "PARTITION AVAIL NODES NODELIST\nmain up 1 n1\n", line: 1, error: no CPUS or MEMORY column}
- {case: a word for a number, listing: "NODELIST|CPUS|MEMORY|GRES\nn1|many|1|\n", line: 2, error: not `many`}
- {case: a point for thousands, listing: "NODELIST|CPUS|MEMORY|GRES\nn1|8|512.000|\n", line: 2, error: not `512.000`}
- {case: a range without end, listing: "NODELIST|CPUS|MEMORY|GRES\nn[1-999999999]|1|1|\n", line: 2, error: at most}
- {case: JSON cut short, listing: "[\n{\"Machine\": ", line: 2, error: not valid JSON}
- {case: pods, listing: '{"items": [{"kind": "Pod"}]}', line: 1, error: "holds a Pod, not nodes"}
- {case: no machines, listing: "[]", line: 1, error: no usable machine}
- {case: nothing, listing: "", line: 1, error: empty}
- {case: something else, listing: "hello\n", line: 1, error: not a listing}
