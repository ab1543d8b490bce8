"""The two laws, on seeded mixes of the options of sbatch, srun and salloc. Real Slurm is the judge.

Do no harm: what the rules leave alone reaches Slurm as it was submitted. No way round: what they limit is limited.
Run under `WIDE=1 tests/schedulers/with-slurm.sh`, with `--mixes 300` for the full test.
"""

import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from slurm_bed import as_queued, can_ever_run, inventory, outcome, use_rules

#: With no plug-in at all, Slurm 22.05.8's controller divides by zero on one task whose GPUs take two nodes.
KILLS_SLURM = re.compile(r"-n 1 .*--gpus=\S+ --gpus-per-node=\S+ --cpus-per-gpu")
OPEN = "destinations: {cluster: {runner: slurm}}"
AMPLE = "destinations: {cluster: {runner: slurm, max_cores: 32, max_mem: 250, max_gpus: 5, max_walltime: 2d}}"
CLAMPS = "destinations: {cluster: {runner: slurm, max_cores: 4, max_mem: 8, max_gpus: 1, max_walltime: 1h}}"
TOTALS = """
global: {default_inherits: default}
tools:
  default:
    max_walltime: 2h
    rules:
      - if: job.request.nodes > 2 or job.request.tasks > 8
        fail: too wide
      - if: job.request.total_cores > 16 or job.request.total_mem > 48 or job.request.total_gpus > 4
        fail: too large
destinations: {cluster: {runner: slurm, max_cores: 3, max_mem: 12, max_gpus: 2}}
"""


def mix(draw):
    def number(*choices):
        return draw.choice(choices)

    def some(chance, *options):
        return [draw.choice(options)] if draw.random() < chance else []

    is_wide = draw.random() < 0.7
    nodes, each = number(1, 2, 2, 3) if is_wide else 1, number(1, 2, 3, 4)
    tasks = number(1, 2, 3, 4, 6, 8, 12, 20)
    kind = "" if is_wide else number("", "a100:", "t4:")
    partition = number("wide", "wide", "wide", "lavish", "thrifty", "threads", "wide,lavish", "lavish,thrifty")
    options = [f"-p {partition}"] if is_wide else some(0.5, "-p gpu")
    options += some(
        0.75,
        f"-n {tasks}",
        f"-n {tasks}",
        f"-N {nodes}",
        f"-N {nodes} -n {nodes * each + number(0, 0, 1)}",
        f"-N 1-{nodes} -n {tasks}",
        f"-N {nodes} --ntasks-per-node={each}",
        f"-n {nodes * each} --ntasks-per-node={each}",
        f"-n {tasks} --overcommit",
        f"-w {'gpu1' if not is_wide else 'h1' if partition == 'threads' else 'w[2-3]'}",
    )
    gpus = some(
        0.55,
        f"--gres=gpu:{kind}{number(1, 2)}",
        f"--gres=gpu:{number(1, 3, 4)}" if is_wide else "--gres=gpu:a100:1,gpu:t4:1",
        f"--gpus={kind}{nodes * number(1, 2) + is_wide * number(0, 1)}",
        f"--gpus={kind}{nodes * 2}",
        f"--gpus-per-node={kind}{number(1, 2)}",
        f"--gpus={kind}{nodes * 2} --gpus-per-node={kind}2",
        f"--gpus-per-task={kind}{number(1, 1, 2)} -n {nodes * number(1, 2)}",
        f"--gpus-per-socket={number(1, 2)} --sockets-per-node=1",
        f"--ntasks-per-gpu={number(1, 2)} -n {number(2, 4)}",
        f"--ntasks-per-gpu=2 --gpus-per-node={kind}1",
    )
    cores = [f"-c {number(1, 2, 4)}", f"-c {number(3, 6, 8, 16)}", f"--mincpus={number(2, 6, 12)}"]
    memory = [f"--mem={number('500M', '4G', '8G', '20G', '40G', '0')}", f"--mem-per-cpu={number('300M', '2G', '3G')}"]
    if gpus:
        cores.append(f"--cpus-per-gpu={number(1, 3, 6)}")
        memory.append(f"--mem-per-gpu={number('2G', '6G', '14G')}")
    options += gpus + some(0.6, *cores) + some(0.7, *memory)
    options += some(0.5, "-t 10", "-t 90", "-t 20:00:00", "-t 300 --time-min=200")
    options += some(
        0.2, "--exclusive", "--exclusive", "--exclusive=user", "--cores-per-socket=4", "-A Lab", "-J a_name"
    )
    options += some(0.15, "--spread-job", "--ntasks-per-core=1", "--hint=nomultithread", "--threads-per-core=1")
    options += some(0.15, "--ntasks-per-socket=4", "-m cyclic", "--use-min-nodes", "-x w4", "--oversubscribe")
    return " ".join([number("sbatch", "sbatch", "sbatch", "srun", "salloc"), *options])


def each(function, lines):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, lines))


@pytest.fixture(scope="module")
def plain(pytestconfig):
    """Each mix with the job that Slurm alone makes of it. Those that Slurm refuses come on top of the count."""
    draw, wanted, jobs = random.Random(pytestconfig.getoption("mixes_seed")), pytestconfig.getoption("mixes"), {}
    use_rules()
    while lacking := wanted - sum(job is not None for job in jobs.values()):
        lines = [line for line in (mix(draw) for _ in range(lacking)) if not KILLS_SLURM.search(line)]
        for line, job in zip(lines, each(as_queued, lines), strict=True):
            if job is None or can_ever_run(line):
                jobs[line] = job
    return jobs


@pytest.mark.parametrize("case", ["no limits", "the nodes", "ample limits", "shadow mode"])
def test_do_no_harm(plain, case):
    rules = {"no limits": [OPEN], "the nodes": [OPEN, inventory()], "ample limits": [AMPLE], "shadow mode": [CLAMPS]}
    use_rules(*rules[case], mode="shadow" if case == "shadow mode" else "enforce")
    faults = []
    for (line, before), after in zip(plain.items(), each(as_queued, plain), strict=True):
        if before and after:
            faults += [f"{line}: {key}={after.get(key)}" for key in before | after if before.get(key) != after.get(key)]
        elif before or after:
            faults.append(f"{line}: {'refused' if before else 'accepted'}")
    assert not faults, "\n".join(faults)


def excess(line, ran, cores, mem, gpus, minutes, totals):
    """Each amount that the job held beyond its limit."""
    # Slurm rounds a job up to whole cores, and gives each thread a core of its own if it is asked to.
    spare = len(ran.nodes) if ran.job["Partition"] == "threads" else 0
    if spare and re.search("--hint|-per-core", line):
        spare = ran.total("cores") // 2
    amounts = {
        "cores": (ran.total("cores") - spare, cores * ran.tasks),
        "MiB on a node": (max(node["mem"] for node in ran.nodes), mem * 1024),
        "GPUs on a node": (max(node["gpus"] for node in ran.nodes), gpus),
        "minutes": (ran.minutes, minutes),
    }
    if totals:
        amounts |= {
            "nodes": (len(ran.nodes), 2),
            "tasks": (ran.tasks, 8),
            "cores in all": (ran.total("cores") - spare, 16),
        }
        amounts |= {"MiB in all": (ran.total("mem"), 48 * 1024), "GPUs in all": (ran.total("gpus"), 4)}
    return [f"{held} {name}" for name, (held, most) in amounts.items() if held > most]


@pytest.mark.parametrize("case", ["clamps", "totals"])
def test_no_way_round(plain, case):
    limits = {"clamps": (4, 8, 1, 60, False), "totals": (3, 12, 2, 120, True)}[case]
    use_rules(*([CLAMPS] if case == "clamps" else [TOTALS, inventory()]))

    def follow_advice(line):
        ran = outcome(line)
        if not (advice := re.search(r"in place of what it asks, use (.*)", ran.said)):
            return ran
        return outcome(f"{re.sub('--gpus-per-node=[^ ]+', '', line) if '--gres' in advice[1] else line} {advice[1]}")

    lines = [line for line, job in plain.items() if job]
    faults, failed, counts = [], {}, Counter()
    for line, ran in zip(lines, each(follow_advice, lines), strict=True):
        if ran.report:
            counts["changed" if "allot: the job gets" in ran.said else "unchanged"] += 1
            faults += [f"{line}: ran with {amount}\n{ran.said}" for amount in excess(line, ran, *limits)]
        elif ran.is_refused and re.search(r"allot: (?!the job gets|the site's rules cannot|an interactive)", ran.said):
            counts["refused"] += 1
        elif re.search(r"allot: the job gets --time=\S+\n.*Unable to create step", ran.said):
            # Its sizes are as submitted. Whether such a step starts depends on the nodes that happened to be free.
            counts["fail as submitted"] += 1
        else:
            failed[line] = ran.said
    # Slurm takes some requests in which no step can start, with or without the plug-in.
    use_rules()
    for line, alone in zip(failed, each(outcome, failed), strict=True):
        counts["fail without the plug-in too"] += not alone.report
        faults += [f"{line}: {failed[line]}"] if alone.report else []
    print(f"\n{case}: {dict(counts)}")
    assert not faults, "\n".join(faults)
    assert counts["changed"] >= len(lines) / 4
