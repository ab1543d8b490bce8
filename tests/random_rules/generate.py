"""Random rule sets and jobs. A seed gives the same case every time."""

import json
import random
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
Mapping = dict[str, Any]

SHED = "shed.example.org/repos/lab"
TOOL_KEYS = [
    "align", "align_long", "al.*", "fold$", "fold", "train", ".*", f"{SHED}/sort/.*", f"{SHED}/sort/sort/1.*",
    r".*/sort/2\.\d+", "(fold|train)_gpu", "(?!fold).*_gpu", "(?i)ALIGN", "user_defined-.*", "[a-f]",
]  # fmt: skip
TOOLS = [
    "align", "align_long", "fold", "fold_gpu", "train", "train_gpu", "zip", f"{SHED}/sort/sort/1.2+galaxy1",
    f"{SHED}/sort/sort/2.10",
]  # fmt: skip
USER_KEYS = ["ann@example.org", "bo@example.org", ".*@example.org", r".*\.edu$", "bo"]
USERS = ["ann@example.org", "bo@example.org", "cy@school.edu", "di@other.net"]
ROLE_KEYS = ["lab", "training.*", "power", "training-rna$", ".*@example.org"]
ROLES = ["lab", "labour", "training-rna", "training-dna", "power", "guest"]
DESTINATIONS = ["local", "slurm", "condor", "pulsar", "cloud"]
POOLS = ["cpu", "gpu", "all"]
TAGS = ["gpu", "fast", "remote", "docker", "tool_type_user_defined", "tool_type_default"]

SIZES: dict[str, list[Any]] = {
    "cores": [0, 1, 2, 4, 8, 16, 2.5, "3", "2 * factor", "max(1, int(input_size))", "4 if user else 1", "None"],
    "mem": [0, 1, 4, 7.6, 32, 128, "input_size * 3", "min(max(input_size, 2), 40)", "x = factor * 4\nx + 1\n"],
    "gpus": [0, 1, 1, 2, 4, "1 if input_size > 5 else 0", "int(big)"],
}
DEPENDENT = {"mem": ["cores * 3.8", "cores * factor"], "cores": ["gpus * 4", "max_cores"], "gpus": ["min_gpus"]}
BOUNDS = {"cores": [0, 1, 2, 4, 8, 16, 6.5], "mem": [0, 2, 8, 16.5, 64, 256], "gpus": [0, 1, 2]}
CONDITIONS = [
    True, True, False, "input_size > 1", "input_size >= 10", "0.5 <= input_size < 6", "user", "not user", "big",
    "factor > 2", "queue == 'long'", "user and 'ann' in user.email", "job.state == 'resubmitted'",
    "helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}})", "helpers.tool_version_gte(tool, '1.2')",
    "helpers.tag_values_match(entity, ['gpu'], ['remote'])", "entity.cores == 4", "entity.gpus", "entity.params",
    "'Rule' in entity.id", "'fast' in entity.tpv_tags.prefer", "self.mem == entity.mem",
    "kind = job.get_param_values(app).get('mode', {}).get('kind')\nkind in ('deep', 'wide')\n",
    "any((d.max_accepted_cores or 0) > factor * 4 for d in mapper.destinations.values())",
    "entity.params and entity.params.get('queue') == 'edited'", "entity.context.get('absent', []) == []",
    "result = False\nif big is not None:\n  result = big\nresult\n",
]  # fmt: skip
LATE_CONDITIONS = ["cores > 4", "mem and mem >= 16", "entity.mem > 8", "app.config.busy"]
IMPORT = "from tpv.core.entities import"
EXECUTES = [
    "pass", "entity.cores = 6", "entity.mem = 'cores * 2'", "entity.gpus = None", "entity.max_mem = 12",
    "entity.params = {'set': 'by {queue}'}", "entity.params = {**(entity.params or {}), 'more': 1}",
    "if entity.params:\n  entity.params['queue'] = 'edited'\n",
    "if entity.params:\n  entity.params.pop('spec', None)\n",
    "if entity.env:\n  entity.env.append({'name': 'ADDED', 'value': '{factor}'})\n", "entity.context['factor'] = 9",
    "entity.params['queue'] = 'set by {factor}'",
    "entity.params['n'] = 1\nentity.params['spec'] = factor\nentity.params['n'] = entity.params['n'] + 1\n",
    "entity.params['first'] = 1\nentity.params['all'] = ' '.join(key for key in entity.params)\n",
    "entity.params['lost'] = 1\nentity.params = {'kept': entity.params['lost']}\n",
    "seen.append(len(seen))", "entity.tpv_tags.prefer.append('docker')", "self.min_cores = 3",
    f"{IMPORT} TagType\nentity.tpv_tags.add_tag_override(TagType.REQUIRE, 'fast')\n",
    f"{IMPORT} SchedulingTags\nentity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(prefer=['remote']))\n",
    "from galaxy.jobs.mapper import JobNotReadyException\nraise JobNotReadyException()\n",
]  # fmt: skip
SKIPS = [
    f"{IMPORT} {name}\nraise {name}('busy')\n" for name in ("TryNextDestinationOrFail", "TryNextDestinationOrWait")
]
RANKS = [
    "candidate_destinations", "candidate_destinations[::-1]", "candidate_destinations[:1]",
    "sorted(candidate_destinations, key=lambda d: d.id)", "[d for d in candidate_destinations if d.runner != 'local']",
    "sorted(candidate_destinations, key=lambda d: d.score(entity))",
    "helpers.weighted_random_sampling(candidate_destinations)",
    "sorted(candidate_destinations, key=lambda d: -(d.max_accepted_cores or 0))",
]  # fmt: skip
TEMPLATES = [
    "plain", "", "yes", "1.50", "{queue}", "x{factor * 2}y", "{{braces}}", "{input_size:.1f}", "{tool.id}",
    "{len(seen)}", "{user.email if user else 'nobody'}", "a\\tb", "two\nlines\n", "{entity.cores}", "naïve",
    "{entity.tpv_tags}", "{entity.id.count('Rule')}", "{entity.env}", "{entity.context}",
    "{sorted(entity.params or [])}", "{tool.id.split('/')[-1]}", "{sum(n * factor for n in range(4))}",
    "{[key for key, d in mapper.destinations.items() if any(d.tpv_dest_tags.filter(tag_value='gpu')) != big]}",
]  # fmt: skip
SIZE_TEMPLATES = ["--cores={cores}", "{mem}", "{round(mem * 1024)}M", "{gpus}"]
SCALARS = [1, 0, 2.5, True, False, None]
CONTEXT: dict[str, list[Any]] = {
    "factor": [1, 2, 3, 1.5],
    "queue": ["short", "long"],
    "big": [True, False, False, None],
}


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.density = self.random.choice([0.6, 1.0, 1.0, 1.4])
        self.has_pools = self.random.random() < 0.3
        self.defined: dict[str, list[str]] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability * self.density

    def one(self, options: list[T]) -> T:
        return self.random.choice(options)

    def some(self, options: list[T], least: int, most: int) -> list[T]:
        return self.random.sample(options, self.random.randint(least, most))

    def fields(self, makers: dict[str, tuple[float, Callable[[], Any]]]) -> Mapping:
        return {key: make() for key, (probability, make) in makers.items() if self.chance(probability)}

    def amounts(self, prefix: str, probability: float) -> Mapping:
        return {prefix + size: self.one(BOUNDS[size]) for size in BOUNDS if self.chance(probability)}

    def template(self) -> str:
        return self.one(SIZE_TEMPLATES if self.chance(0.2) else TEMPLATES)

    def parameter(self, depth: int = 0) -> Any:
        if depth < 2 and self.chance(0.1):
            inner = [self.parameter(depth + 1) for _ in range(self.random.randint(0, 2))]
            return inner if self.chance(0.5) else dict(zip("ab", inner, strict=False))
        return self.one(SCALARS) if self.chance(0.2) else self.template()

    def params(self) -> Mapping:
        params = {key: self.parameter() for key in self.some(["queue", "spec", "image", "nice"], 0, 3)}
        return params | self.fields({"weight": (0.2, lambda: self.random.randint(1, 4))})

    def env(self) -> Any:
        names = self.some(["HOME", "THREADS", "TMP", "OPTS"], 0, 3)
        if self.chance(0.5):
            return {name: self.one(SCALARS) if self.chance(0.2) else self.template() for name in names}
        others = [{"execute": "setup {queue}"}, {"file": "/etc/site"}, {"name": "TMP", "value": "again"}]
        return [{"name": name, "value": self.template()} for name in names] + self.some(others, 0, 2)

    def resubmit(self) -> Mapping:
        options = {"condition": "memory_limit_reached", "destination": "{queue}", "delay": 30, "environment": "other"}
        return {name: dict(self.some(list(options.items()), 1, 3)) for name in self.some(["memory", "time"], 0, 2)}

    def scheduling(self, kinds: list[str], most: int) -> Mapping:
        tags: Mapping = {}
        for tag in self.some(TAGS, 0, most):
            tags.setdefault(self.one(kinds), []).append(tag)
        return {self.one(kinds): None} | tags if self.chance(0.1) else tags

    def context(self) -> Mapping:
        return {name: self.one(CONTEXT[name]) for name in self.some(list(CONTEXT), 0, 2)}

    def settings(self, is_destination: bool) -> Mapping:
        entry = {}
        for size, values in SIZES.items():
            if self.chance(0.1 if is_destination else 0.3):
                depends = self.chance(0.3 if size == "mem" else 0.03)
                entry[size] = self.one([*DEPENDENT[size], None] if depends else values)
        kinds = ["accept", "prefer"] * 6 + ["require", "reject"]
        entry |= self.amounts("min_", 0.06) | self.amounts("max_", 0.1)
        return entry | self.fields(
            {
                "env": (0.3, self.env),
                "params": (0.35, self.params),
                "resubmit": (0.1, self.resubmit),
                "context": (0.2, self.context),
                "scheduling": (0.4, lambda: self.scheduling(kinds, 4 if is_destination else 2)),
                "rank": (0.05, lambda: self.one(RANKS)),
                "max_mem": (0.02, lambda: "factor * 8"),
            }
        )

    def rule(self, is_destination: bool) -> Mapping:
        late = self.chance(0.2 if is_destination else 0.01)
        rule = {"if": self.one(LATE_CONDITIONS if late else CONDITIONS)} | self.settings(is_destination=False)
        skips = self.chance(0.5 if is_destination else 0.02)
        return rule | self.fields(
            {
                "id": (0.6, lambda: self.one(["size", "route", "guard"])),
                "execute": (0.25, lambda: self.one(SKIPS if skips else EXECUTES)),
                "fail": (0.03, self.template),
            }
        )

    def entry(self, section: str, key: str) -> Mapping:
        is_destination = section == "destinations"
        if section == "pools":
            entry = self.pool()
        else:
            entry = self.settings(is_destination)
            if self.chance(0.4):
                entry["rules"] = [self.rule(is_destination) for _ in range(self.random.randint(0, 3))]
            if self.has_pools:
                entry |= self.amounts("max_concurrent_", 0.08)
        if is_destination:
            entry |= self.destination()
        parents = [name for name in self.defined.setdefault(section, []) if name != key]
        if parents and self.chance(0.25):
            entry["inherits"] = self.one(parents)
        if key.startswith(("_", "default")) and self.chance(0.8) or self.chance(0.01):
            entry["abstract"] = self.one([True, True, "yes", "true", False])
        self.defined[section].append(key)
        return entry

    def destination(self) -> Mapping:
        entry = self.amounts("max_accepted_", 0.1) | self.amounts("min_accepted_", 0.04)
        return entry | self.fields(
            {
                "runner": (0.8, lambda: self.one(["local", "slurm", "condor"])),
                "destination_name_override": (0.12, lambda: "named_" + self.template()),
                "tags": (0.15, lambda: self.some(["handlers", "{queue}"], 0, 2)),
            }
        )

    def pool(self) -> Mapping:
        def oversize() -> Mapping:
            policy = {"max_concurrent": self.random.randint(0, 2), "reserve_pool": self.chance(0.5)}
            return dict(self.some(list(policy.items()), 0, 2)) | self.amounts("hard_max_", 0.2)

        selector = (0.4, lambda: self.scheduling(["require", "reject"], 1))
        return self.amounts("max_concurrent_", 0.5) | self.fields({"oversize": (0.6, oversize), "scheduling": selector})

    def document(self, is_first: bool) -> Mapping:
        settings = self.fields({"default_inherits": (0.8 if is_first else 0.1, lambda: "default")})
        settings["context"] = {"factor": 2, "queue": "normal", "big": False, "seen": []} if is_first else self.context()
        sections = {"tools": TOOL_KEYS, "users": USER_KEYS, "roles": ROLE_KEYS, "destinations": DESTINATIONS}
        if self.has_pools:
            settings["resource_pool_store"] = {"class": "tpv.core.resource_pool.InMemoryAllocationStore"}
            sections["pools"] = POOLS
        document = {"global": settings}
        for section, keys in sections.items():
            least = int(is_first and section in ("tools", "destinations", "pools"))
            names = self.some(["default", "_base"], 0, 2) + self.some(keys, least * 2, 2 + least)
            if least or self.chance(0.5):
                document[section] = {name: self.entry(section, name) for name in names}
        if is_first and self.chance(0.9):
            tools = document["tools"]
            tools[".*"] = {"cores": 1, "mem": 4, "gpus": 0} | tools.pop(".*", {})
            document["tools"] = {".*": tools.pop(".*")} | tools
        return document

    def files(self) -> list[str]:
        layers = self.one([1, 1, 2, 2, 3])
        return [Writer(self.random).file(self.document(layer == 0)) for layer in range(layers)]

    def job(self) -> Mapping:
        requirements = {"cores_min": 3, "cores_max": 6, "ram_min": 3072, "ram_max": 20480, "cuda_device_count_min": 1}
        tool: Mapping = {"id": self.one(TOOLS)}
        if self.chance(0.15):
            tool["requirements"] = dict(self.some(list(requirements.items()), 1, 3))
        if self.chance(0.05):
            tool |= {"type": "user_defined", "uuid": "1234"}
        sizes = [0, 1 << 20, 1 << 30, 3 << 29, 6 << 30, 20 << 30]
        job: Mapping = {"tool": tool, "inputs": [{"size": size} for size in self.some(sizes, 0, 2)]}
        if self.random.random() < 0.8:
            job["user"] = {"email": self.one(USERS), "roles": self.some(ROLES, 0, 3)}
            if self.has_pools:
                job["active"] = [self.held() for _ in range(self.random.randint(0, 3))]
        params = (0.5, lambda: {"mode": {"kind": self.one(["deep", "wide", "fast"])}})
        return job | self.fields({"params": params, "state": (0.1, lambda: "resubmitted")})

    def held(self) -> Mapping:
        return {"pool": self.one(POOLS), "oversize": self.chance(0.2)} | self.amounts("", 0.5)


class Writer:
    """Writes one document in a mixture of YAML's forms: block and flow, each kind of scalar, anchors and merges."""

    def __init__(self, source: random.Random) -> None:
        self.random = source
        self.anchors: list[str] = []

    def file(self, document: Mapping) -> str:
        text = self.random.choice(["", "---\n", "# Generated\n"]) + self.value(document, "", []).lstrip("\n") + "\n"
        return text.replace("\n", "\r\n") if self.random.random() < 0.05 else text

    def scalar(self, value: Any, indent: str) -> str:
        if value is None:
            return self.random.choice(["null", "~", ""])
        if isinstance(value, bool):
            return self.random.choice([str(value), str(value).lower()])
        if not isinstance(value, str):
            return str(value)
        if value.endswith("\n"):
            return "|" + "".join(f"\n{indent}{line}" for line in value.splitlines())
        forms = [json.dumps(value), "'" + value.replace("'", "''") + "'"]
        if value[:1].isalpha() and ": " not in value and value not in ("true", "false"):
            forms += [value, value, f"{value}  # note", f">-\n{indent}{value}"]
        return self.random.choice(forms)

    def value(self, value: Any, indent: str, path: list[str]) -> str:
        """What follows a `key:` or a `-`."""
        if not isinstance(value, dict | list):
            return " " + self.scalar(value, indent)
        if not value or (path and self.random.random() < 0.12):
            return " " + json.dumps(value)
        if isinstance(value, list):
            return "".join(f"\n{indent}-{self.value(item, indent + '  ', [*path, '-'])}" for item in value)
        is_params = path[-1:] == ["params"]
        text = f"\n{indent}<<: *{self.random.choice(self.anchors)}" if is_params and self.anchors[1:] else ""
        for key, item in value.items():
            written = key if key.isidentifier() else json.dumps(key)
            text += f"\n{indent}{written}:{self.value(item, indent + '  ', [*path, key])}"
        if is_params and self.random.random() < 0.3:
            self.anchors.append(f"params{len(self.anchors)}")
            return f" &{self.anchors[-1]}{text}"
        return text
