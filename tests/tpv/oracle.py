#!/usr/bin/env python3
"""Ask the real TPV what it decides: job documents in, decision documents out.

    PYTHON_WITH_TPV oracle.py [--time] RULES... < jobs.jsonl > decisions.jsonl

TPV's own loader, mapper and helpers do all the deciding. This file only stands in for the live server: it builds the
job objects of docs/reference/jobs.md, supplies `answers`, makes every draw its likeliest outcome, and keeps rule code
away from databases, files and the network. With --time it prints load and decision times to stderr.
"""

# Logging and warnings are switched off before Galaxy is imported. The rest mimics Galaxy's objects in few lines.
# ruff: noqa: E402, E731

import ast
import builtins
import collections
import copy
import json
import logging
import posixpath
import random
import sys
import time
import warnings
from types import SimpleNamespace as Record

warnings.simplefilter("ignore")
logging.disable(logging.CRITICAL)

from galaxy import util as galaxy_util
from galaxy.jobs.mapper import JobMappingException, JobNotReadyException
from tpv.core import loader as tpv_loader
from tpv.core import mapper as tpv_mapper
from tpv.core import util as tpv_util
from tpv.core.resource_pool import NORMAL, OVERSIZE, InMemoryAllocationStore, ResourcePoolManager, ResourceUsage

PURE_MODULES = {
    "collections", "datetime", "functools", "itertools", "json", "logging", "math", "numbers", "operator",
    "packaging.version", "random", "re", "string", "typing", "galaxy.jobs.mapper", "tpv.core.entities",
}  # fmt: skip


class HostUnavailable(Exception):
    """Rule code reached for something that only the live server has."""

    raised = False

    def __init__(self, name):
        super().__init__(name)
        HostUnavailable.raised = True


class HostOnly:
    """Can be imported, passed around and tested against None; any other use needs the host."""

    def __init__(self, name, **available):
        self.__dict__.update(available, _name=name)

    def __getattr__(self, attribute):
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        raise HostUnavailable(f"{self._name}.{attribute}")

    def __call__(self, *args, **kwargs):
        raise HostUnavailable(self._name)


OS_PATH = HostOnly("os.path", **{f: getattr(posixpath, f) for f in ("join", "basename", "dirname", "splitext")})


def sandbox_import(name, globals=None, locals=None, fromlist=(), level=0):
    if name in PURE_MODULES or name == "_strptime":
        return __import__(name, globals, locals, fromlist, level)
    available = {"os": {"path": OS_PATH}, "os.path": vars(OS_PATH) if fromlist else {"path": OS_PATH}}.get(name, {})
    members = {member: HostOnly(f"{name}.{member}") for member in fromlist or ()}
    return HostOnly(name, **{**members, **available})


class Answered(ast.NodeTransformer):
    """Rewrites `a.b(...)` and `x = ...` to give the job's answer for "a.b" or "x" when it has one."""

    @staticmethod
    def answer_or(name, expression):
        if not all(part.isidentifier() for part in name.split(".")):
            return expression
        choice = ast.parse(f"__answer__({name!r}) if {name!r} in __answers__ else 0", mode="eval").body
        choice.orelse = expression
        return choice

    def visit_Call(self, node):
        self.generic_visit(node)
        return self.answer_or(ast.unparse(node.func), node)

    def visit_Assign(self, node):
        self.generic_visit(node)
        if len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
            node.value = self.answer_or(node.targets[0].id, node.value)
        return node


ANSWERS = {}


def answer(name):
    value = copy.deepcopy(ANSWERS[name])
    return set(value["$set"]) if isinstance(value, dict) and "$set" in value else value


class Loader(tpv_loader.TPVConfigLoader):
    def eval_code_block(self, *args, **kwargs):
        HostUnavailable.raised = False
        return super().eval_code_block(*args, **kwargs)


def stand_in_for_the_server():
    def parse(source, mode):
        return ast.fix_missing_locations(Answered().visit(ast.parse(source, mode=mode)))

    def likeliest(population, weights=None, *, k=1):
        order = sorted(range(len(population)), key=lambda i: -weights[i] if weights else 0)
        return [population[order[i % len(order)]] for i in range(k)]

    tpv_loader.ast = Record(parse=parse, Expr=ast.Expr, Expression=ast.Expression)
    tpv_loader.__answers__, tpv_loader.__answer__ = ANSWERS, answer
    tpv_loader.__builtins__ = {**vars(builtins), "__import__": sandbox_import, "open": HostOnly("open")}
    tpv_mapper.terminal_job_ids = lambda session, ids: set()
    draws = dict(
        random=lambda: 0.5,
        uniform=lambda a, b: (a + b) / 2,
        randint=lambda a, b: a,
        randrange=lambda *bounds: range(*bounds)[0],
        choice=lambda items: items[0],
        choices=likeliest,
        sample=lambda items, k: list(items)[:k],
        shuffle=lambda items: None,
    )
    vars(random).update(draws, SystemRandom=lambda: Record(**draws))


class Metadata(dict):
    """As in Galaxy: every name is `in` it, and a missing one is None whatever the default."""

    def get(self, name, default=None):
        return super().get(name)

    def __contains__(self, name):
        return True

    __getattr__ = __getitem__ = get


def build_input(number, spec):
    size = spec.get("size", 0)
    get_size = lambda nice_size=False, calculate_size=False: galaxy_util.nice_size(size) if nice_size else size
    stored = Record(id=spec.get("id", number), file_size=size, get_size=get_size,
                    object_store_id=spec.get("object_store_id"))  # fmt: skip
    extension = spec.get("extension", "data")
    name = spec.get("name", "input")
    dataset = Record(name=name, dataset=stored, extension=extension, ext=extension, get_size=get_size,
                     metadata=Metadata(spec.get("metadata", {})))  # fmt: skip
    return Record(name=name, dataset=dataset)


def build_job(doc):
    inputs = [build_input(n, spec) for n, spec in enumerate(doc.get("inputs", []), 1)]

    def resolve(value):
        if isinstance(value, dict):
            if "$input" in value:
                return next(i.dataset for i in inputs if i.name == value["$input"])
            return {key: resolve(item) for key, item in value.items()}
        return [resolve(item) for item in value] if isinstance(value, list) else value

    params = doc.get("params", {})
    tags = [tag.partition(":") for tag in doc.get("history_tags", [])]
    job = Record(
        id=doc.get("id", 1),
        state=doc.get("state", "new"),
        destination_params=doc.get("destination_params", {}),
        input_datasets=inputs,
        input_library_datasets=[],
        history=Record(tags=[Record(user_tname=name, user_value=value or None) for name, _, value in tags]),
        parameters=[Record(name=name, value=json.dumps(value)) for name, value in params.items()],
        get_param_values=lambda app, ignore_errors=False: resolve(params),
    )

    spec = doc["tool"] if isinstance(doc["tool"], dict) else {"id": doc["tool"]}
    tool = Record(
        id=spec["id"],
        old_id=spec["id"].split("/")[-2] if "/" in spec["id"] else spec["id"],
        version=spec.get("version", spec["id"].rpartition("/")[2] if "/" in spec["id"] else "1.0.0"),
        tool_type=spec.get("type", "default"),
        dynamic_tool=Record(uuid=spec["uuid"]) if "uuid" in spec else None,
        requires_galaxy_python_environment=spec.get("requires_galaxy_python_environment", False),
        resource_requirements=[
            Record(resource_type=kind, get_value=lambda value=value: float(value))
            for kind, value in spec.get("requirements", {}).items()
        ],
        params_from_strings=lambda strings, app, ignore_errors=False: {
            name: resolve(json.loads(text)) for name, text in strings.items()
        },
    )

    user = doc.get("user")
    if user is not None:
        spec = user if isinstance(user, dict) else {"email": user}
        roles = [Record(name=name, deleted=False) for name in spec.get("roles", [])]
        user = Record(
            id=spec.get("id", 1),
            email=spec["email"],
            username=spec.get("username", spec["email"].partition("@")[0]),
            extra_preferences=collections.defaultdict(lambda: None, spec.get("preferences", {})),
            all_roles=lambda: roles,
        )
    job.user, job.tool_id, job.tool_version = user, tool.id, tool.version
    return tool, user, job


class Mapper(tpv_mapper.EntityToDestinationMapper):
    """TPV's mapper, remembering the two results that its return value leaves out."""

    def rank(self, entity, destinations, context):
        self.ranked = super().rank(entity, destinations, context)
        return self.ranked

    def to_galaxy_destination(self, destination):
        self.chosen = destination
        return super().to_galaxy_destination(destination)

    def admit_to_pools(self, context, entity, user):
        super().admit_to_pools({**context, "app": Record(model=Record(context=None))}, entity, user)


def load(paths):
    loader = None
    for path in paths:
        if "://" in path:
            sys.exit(f"{path}: only local files are read")
        loader = Loader(tpv_util.load_yaml_from_url_or_path(path), parent=loader)
    return Mapper(loader, resource_pool_store=InMemoryAllocationStore())


def decide(mapper, doc):
    tool, user, job = build_job(doc)
    ANSWERS.clear()
    ANSWERS.update(doc.get("answers", {}))
    HostUnavailable.raised = False
    store = InMemoryAllocationStore()
    mapper.resource_pools = ResourcePoolManager(store)
    for n, held in enumerate(doc.get("active", []), 1):
        usage = ResourceUsage(*(held.get(key, 0) for key in ("cores", "mem", "gpus")))
        ledger = store._data.setdefault(store._key(held["pool"], user.id), {})
        ledger[-n] = (usage, OVERSIZE if held.get("oversize") else NORMAL)
    try:
        found = mapper.map_to_destination(
            HostOnly("app"), tool, user, job, HostOnly("job_wrapper"), doc.get("resource_params")
        )
    except JobNotReadyException:
        return {"status": "wait"}
    except JobMappingException as refusal:
        message = str(refusal.failure_message)
        if message.startswith("No destinations are available"):
            return {"status": "no_destination"}
        if message.startswith(("This entity is abstract", "This job requests cores=")):
            return {"status": "refused"}
        return {"status": "refused", "message": message}
    except Exception as error:
        if HostUnavailable.raised:
            return {"status": "needs_host"}
        return {"status": "error", "error": type(error).__name__}
    decision = {
        "status": "ok",
        "destination": found.id,
        "runner": found.runner,
        "cores": mapper.chosen.cores,
        "mem": mapper.chosen.mem,
        "gpus": mapper.chosen.gpus,
        "env": found.env,
        "params": dict(found.params),
        "resubmit": found.resubmit,
        "tags": found.tags,
        "candidates": [destination.id for destination in mapper.ranked],
    }
    if mapper.pools and user:
        decision["pools"] = sorted(name for name in mapper.pools if job.id in store.read(name, user.id))
    return decision


def main(arguments):
    stand_in_for_the_server()
    started = time.perf_counter()
    mapper = load([argument for argument in arguments if argument != "--time"])
    loaded, spent, count = time.perf_counter() - started, 0.0, 0
    for line in filter(str.strip, sys.stdin):
        started = time.perf_counter()
        decision = decide(mapper, json.loads(line))
        spent, count = spent + time.perf_counter() - started, count + 1
        print(json.dumps(decision, default=str), flush=True)
    if "--time" in arguments:
        print(json.dumps({"load_s": loaded, "jobs": count, "decide_s": spent}), file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
