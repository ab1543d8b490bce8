"""Seeded pipelines, which ask for their sizes in every way that Nextflow has."""

import random

from nextflow_judge import call

CHECK_MAX = """
def check_max(amount, type) {
    if (type == 'memory') {
        try {
            if (amount.compareTo(params.max_memory as nextflow.util.MemoryUnit) == 1)
                return params.max_memory as nextflow.util.MemoryUnit
            else
                return amount
        } catch (all) {
            println "not a size: $amount"
        }
    } else if (type == 'cpus') {
        return Math.min(amount, params.max_cpus as int)
    }
}
"""
PROCESSES = ["ALIGN", "CALL", "SORT", "TRIM"]
LABELS = ["low", "high", "long", "gpu"]
SELECTORS = [
    *(f"withLabel: {label}" for label in [*LABELS, "'low|long'", "'!high'"]),
    *(f"withName: {name}" for name in [*PROCESSES, "'ALIGN_B'", "'CALL.*'", "'SORT|TRIM'", "'!ALIGN'", "'.*'"]),
    *(f"withName: '{name}'" for name in [".*:ALIGN", "MAIN:LEFT:.*", ".*RIGHT:CALL_B", "MAIN:SORT", ".*:(TRIM|CALL)"]),
]


def values(draw, in_config):
    """One way to write each directive."""
    n, gb, hours, cards = draw.randint(1, 12), draw.choice([1, 6, 36, 72]), draw.randint(1, 20), draw.randint(1, 4)
    forms = {
        "cpus": [
            n,
            f"{{ {n} * task.attempt }}",
            f"{{ params.wide ? 24 : {n} }}",
            f"{{ [{n} * task.attempt, 9].min() }}",
        ],
        "memory": [
            f"{gb}.GB",
            f"'{gb}.5 GB'",
            f"{{ {gb}.GB * task.attempt }}",
            f"{{ {gb}.GB * (2 ** (task.attempt - 1)) }}",
            "{ 3.GB * task.cpus }",
            f"{{ task.attempt > 1 ? '{gb * 2} GB' : '{gb * 100} MB' }}",
            f'{{ "${{{gb} * task.attempt}} GB" }}',
            "{ 2.B * reads.size() * task.attempt }",
            f"{{\n def base = {gb}.GB\n if (params.wide) {{ return base * 2 }}\n base + 1.GB * task.attempt\n}}",
        ],
        "time": [f"{hours}.h", f"'{hours}h 30m'", "90.s", f"{{ {hours}.h * task.attempt }}"],
        "accelerator": [cards, f"{{ task.attempt > 1 ? {cards} : null }}"],
        "queue": ["'short'", "{ task.attempt > 1 ? 'long' : 'short' }"],
        "containerOptions": ["'-B /data'", "'--nv -B /data'"],
        "clusterOptions": [
            "'--account=lab7'",
            "\"--account=${env('LAB')}\"",
            '{ "--account=$params.lab --qos=q${task.attempt}" }',
            f"'--account=lab7 --mem={gb}G'",
            f"'--account=lab7 --mem-per-cpu={n}G'",
            f"'-c {n} --account=lab7 --time={hours}:00:00'",
            f"'--account=lab7 --gres=gpu:a100:{cards},tmp:5'",
            f"\"--gpus={cards} --account=${{env('LAB')}}\"",
            "{ '--account=lab7' + (task.accelerator ? \" --gres=gpu:${task.accelerator.request}\" : '') }",
        ],
    }
    if in_config:
        forms["cpus"] += [f"{{ check_max({n} * task.attempt, 'cpus') }}"]
        forms["memory"] += [f"{{ check_max({gb}.GB * task.attempt, 'memory') }}"]
        forms["resourceLimits"] = ["[cpus: 10, memory: 100.GB, time: 30.h]", "[cpus: 16, memory: '20.GB', time: '9.h']"]
        forms["errorStrategy"] = ["'retry'", "{ task.exitStatus in ((130..145) + 104) ? 'retry' : 'finish' }"]
        forms["maxRetries"] = [1, 2]
    chosen = draw.sample(sorted(forms), draw.randint(0, 3)) + draw.sample(["cpus", "memory"], draw.randint(0, 2))
    return {name: draw.choice(forms[name]) for name in chosen}


def process_scope(draw, selectors):
    def lines():
        return "".join(f"{name} = {value}\n" for name, value in values(draw, True).items())

    blocks = "".join(f"{selector} {{\n{lines()}}}\n" for selector in draw.choices(SELECTORS, k=selectors))
    return f"process {{\n{lines()}{blocks}}}\n"


def generate(seed, folder):
    """Writes a pipeline. Returns its calls, and the profiles and parameters to run it with."""
    draw = random.Random(seed)
    (folder / "conf").mkdir(parents=True)
    (folder / "conf/base.config").write_text(process_scope(draw, 5))
    (folder / "nextflow.config").write_text(
        "params {\nwide = false\nlab = 'lab7'\nmax_cpus = 14\nmax_memory = '128.GB'\n}\n"
        "process.executor = 'slurm'\napptainer.enabled = true\nincludeConfig 'conf/base.config'\n"
        f"profiles {{\nsite {{\n{process_scope(draw, 1)}}}\nbig {{\n{process_scope(draw, 1)}}}\n}}\n"
        f"if (params.wide) {{\n{process_scope(draw, 1)}}}\n{process_scope(draw, 2)}{CHECK_MAX}"
    )
    own, modules = {}, ""
    for name in PROCESSES:
        labels = draw.sample(LABELS, draw.randint(0, 2))
        directives = "".join(f"{key} {value}\n" for key, value in values(draw, False).items() if draw.random() < 0.5)
        own[name] = {"labels": labels, "directives": directives}
        labelled = "".join(f"label '{label}'\n" for label in labels)
        modules += f'process {name} {{\n{labelled}{directives}input:\npath reads\nscript:\n"""\ncpus 99\n"""\n}}\n'
    (folder / "modules.nf").write_text(modules)

    names = [*PROCESSES, "ALIGN_B", "CALL_B"]
    used = {prefix: draw.sample(names, draw.randint(1, 4)) for prefix in ["", "MAIN:", "MAIN:LEFT:", "MAIN:RIGHT:"]}
    body = {prefix: "".join(draw.choice([f"{it}(ch)\n", f"ch | {it}\n"]) for it in used[prefix]) for prefix in used}
    (folder / "main.nf").write_text(
        "include { ALIGN; CALL; SORT; TRIM; ALIGN as ALIGN_B; CALL as CALL_B } from './modules'\n"
        f"workflow LEFT {{\n{body['MAIN:LEFT:']}}}\nworkflow RIGHT {{\n{body['MAIN:RIGHT:']}}}\n"
        f"workflow MAIN {{\nmain:\nLEFT()\nRIGHT()\n{body['MAIN:']}}}\nworkflow {{\nMAIN()\n{body['']}}}\n"
    )
    calls = [
        call(name.removesuffix("_B"), name, prefix + name, **own[name.removesuffix("_B")])
        for prefix in used
        for name in used[prefix]
    ]
    return calls, draw.sample(["site", "big"], draw.randint(0, 2)), draw.choice([{}, {"wide": True}])
