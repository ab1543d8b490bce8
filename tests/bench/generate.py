"""Makes a rule set shaped like a large site's, and jobs for it: python generate.py FOLDER [TOOLS]"""

import json
import random
import sys
from pathlib import Path

USUAL_TOOLS = 1500
SYLLABLES = "al bow cut deep fast gen hi map meta mix nano qc read rna sam seq spa tie tri var".split()
SITES = [f"site_{number}" for number in range(30)]

DEFAULTS = """\
global:
  default_inherits: default
  context:
    scratch: /data/scratch

tools:
  default:
    abstract: true
    cores: 1
    mem: cores * 3.8
    gpus: 0
    env:
      MEMORY_MB: "{int(mem * 1024)}"
      THREADS: "{cores}"
      TMPDIR: "{scratch}/{job.id}"
    params:
      description: "{tool.id.split('/')[-2] if '/' in tool.id else tool.id}"
      owner: "{user.id if user else 'nobody'}"
    scheduling:
      reject: [offline]
    rules:
      - id: training
        if: |
          roles = [role.name for role in user.all_roles() if not role.deleted] if user else []
          any(name.startswith("training-") for name in roles)
        max_cores: 4
        scheduling:
          accept: [training]
      - id: chosen_site
        if: user is not None and user.extra_preferences.get("site") is not None
        execute: |
          from tpv.core.entities import SchedulingTags
          entity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(prefer=[user.extra_preferences["site"]]))
      - id: urgent
        if: any(tag.user_tname == "urgent" for tag in job.history.tags)
        params:
          priority: "10"

roles:
  training-.*:
    max_mem: 16
  large-memory:
    min_mem: 64

users:
  .*@staff\\.example\\.org:
    params:
      account: staff
"""

CLUSTERS = """\
destinations:
  slurm:
    abstract: true
    runner: slurm
    env:
      JAVA_OPTIONS: -Xmx{round(mem)}G
    params:
      native_specification: --ntasks={cores} --mem={round(mem * 1024)} {f'--gres=gpu:{gpus}' if gpus else ''}
      containers: true
      volumes: $job_directory:rw,$tool_directory:ro,{scratch}:rw,/data/reference:ro
  general:
    inherits: slurm
    max_accepted_cores: 64
    max_accepted_mem: 256
    max_accepted_gpus: 0
    scheduling:
      accept: [training, docker]
  high_memory:
    inherits: slurm
    min_accepted_mem: 200
    max_mem: 2000
    max_accepted_gpus: 0
    scheduling:
      accept: [docker]
  gpu:
    inherits: slurm
    min_accepted_gpus: 1
    scheduling:
      accept: [docker]
"""

SITE = """\
  {site}:
    inherits: slurm
    runner: pulsar
    max_accepted_cores: {cores}
    max_accepted_gpus: 0
    params:
      staging: /remote/{site}/staging
    scheduling:
      require: [{site}]
"""

SIZE_RULES = """\
    rules:
      - id: {name}_small
        if: input_size < {size}
        cores: 2
        mem: 7.6
      - id: {name}_large
        if: {size} <= input_size < 150
        cores: 16
        mem: min(max(input_size * 12, 60), 900)
      - id: {name}_too_large
        if: input_size >= 150
        fail: "{{input_size:.0f}} GiB is too much for this tool."
"""

MODE_RULE = """\
    rules:
      - id: {name}_deep
        if: |
          mode = job.get_param_values(app).get("mode", {{}})
          helpers.tool_version_gte(tool, "2.1+galaxy0") and mode.get("kind") == "deep"
        gpus: 1
        cores: 8
"""

# Long blocks that run for every job, and dozens of templated params.
HEAVY = """\
tools:
  default:
    context:
      weights: {cores: 1.0, mem: 0.25, queued: 2.0}
      volumes: [tools, reference, databases, indices, cache]
      group_limits: {staff: 64, lab: 32, training: 4}
    rules:
      - id: accounting
        if: true
        execute: |
          import logging
          log = logging.getLogger("site.rules")
          roles = [role.name for role in user.all_roles() if not role.deleted] if user else []
          domain = user.email.split("@")[1].split(".")[0] if user else "anonymous"
          groups = sorted({name.split("-")[0] for name in roles if "@" not in name} | {domain})
          limits = [group_limits[group] for group in groups if group in group_limits]
          parts = tool.id.split("/")
          short_name = parts[-2] if len(parts) > 2 else tool.id
          log.debug(f"job {job.id} of {short_name} by {domain}: roles {roles}, groups {groups}, limits {limits}")
          tags = {tag.user_tname: tag.user_value for tag in job.history.tags}
          for key, value in sorted(job.get_param_values(app).items()):
              log.debug(f"job {job.id}: parameter {key} is {value!r}")
          entity.params["account"] = "-".join(groups)
          entity.params["limit"] = str(min(limits) if limits else 1)
          entity.params["job_name"] = f"g{job.id}_{short_name[:20]}_{domain}".lower().replace(" ", "_")
          log.info(f"job {job.id}: account {entity.params['account']}, {input_size:.2f} GiB, tags {tags}")
    rank: |
      import logging
      log = logging.getLogger("site.rank")
      load = {f"site_{number}": (number * 7 + job.id) % 23 for number in range(12)}
      def score(destination):
          spare_cores = (destination.max_accepted_cores or 128) - (cores or 1)
          spare_mem = (destination.max_accepted_mem or 1024) - (mem or 1)
          queued = load.get(destination.id, sum(load.values()) / len(load))
          value = weights["cores"] * spare_cores + weights["mem"] * spare_mem - weights["queued"] * queued
          log.debug(f"job {job.id}: {destination.id} spares {spare_cores} cores, {spare_mem:.1f} GiB: {value:.3f}")
          return value
      scores = {destination.id: score(destination) for destination in candidate_destinations}
      ranked = sorted(candidate_destinations, key=lambda destination: -scores[destination.id])
      log.info(f"job {job.id} ranks {[(each.id, round(scores[each.id], 1)) for each in ranked]}")
      ranked
    params:
      mounts: "{','.join(f'/data/{name}:/data/{name}:ro' for name in volumes)}"
""" + "".join(
    f"""\
      threads_{number}: "{{cores}}"
      heap_{number}: "-Xmx{{int(mem * {900 + number})}}m -Djava.io.tmpdir={{scratch}}/{{job.id}}"
      label_{number}: "{{tool.id.split('/')[-1]}}-{{user.username if user else 'nobody'}}-{number}"
      fixed_{number}: /opt/site/share/{number}
"""
    for number in range(12)
)


def tool_ids(count):
    draw = random.Random(1)
    names = (f"{''.join(draw.sample(SYLLABLES, 2))}_{number}x" for number in range(count))
    return [f"toolshed.example.org/repos/{draw.choice(SYLLABLES)}lab/{name}/{name}" for name in names]


def entry(tool, draw):
    name = tool.rpartition("/")[2]
    text = f"  {tool}/.*:\n    # Measured on last year's jobs of {name}.\n    cores: {draw.choice([1, 2, 4, 8, 16])}\n"
    text += draw.choice(["", f"    mem: {draw.randint(4, 90)}\n", "    mem: max(8, input_size * 3)\n"])
    text += draw.choice(["", "", f'    env:\n      {name.upper()}_THREADS: "{{cores}}"\n'])
    text += draw.choice(["", "", "    scheduling:\n      require: [docker]\n"])
    rules = draw.choices(["", SIZE_RULES, MODE_RULE], [80, 15, 5])[0]
    return text + rules.format(name=name, size=draw.choice([0.5, 2, 10]))


def job(number, tools, draw):
    user = draw.randrange(5000)
    email = f"user{user}@{'staff' if user % 20 == 0 else 'lab'}.example.org"
    roles = [email, *draw.choices([[], ["training-rna"], ["large-memory"]], [85, 10, 5])[0]]
    preferences = {"site": draw.choice(SITES)} if draw.random() < 0.05 else {}
    sizes = [int(2 ** draw.uniform(10, 37)) for _ in range(draw.randrange(3))]
    return {
        "id": number + 1,
        "tool": f"{draw.choice(tools)}/2.{draw.randrange(4)}+galaxy0" if draw.random() < 0.9 else "upload1",
        "user": {"id": user + 1, "email": email, "roles": roles, "preferences": preferences},
        "params": {"mode": {"kind": draw.choice(["fast", "deep"])}},
        "inputs": [{"name": f"input{index}", "size": size, "extension": "fastq"} for index, size in enumerate(sizes)],
    }


def generate(folder, tools=USUAL_TOOLS, is_heavy=False):
    """Returns the rule files in load order, and the file of jobs."""
    draw, ids = random.Random(2), tool_ids(tools)
    texts = {
        "defaults.yml": DEFAULTS,
        **({"heavy.yml": HEAVY} if is_heavy else {}),
        "tools.yml": "tools:\n" + "".join(entry(tool, draw) for tool in ids),
        "destinations.yml": CLUSTERS + "".join(SITE.format(site=site, cores=draw.choice([8, 32])) for site in SITES),
        "jobs.jsonl": "".join(json.dumps(job(number, ids, draw)) + "\n" for number in range(2 * tools)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    *rules, jobs = (folder / name for name in texts)
    return rules, jobs


if __name__ == "__main__":
    generate(Path(sys.argv[1]), *map(int, sys.argv[2:]))
