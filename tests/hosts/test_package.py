"""The installed wheel."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import allot
import pytest

RULES = "tools:\n  t: {cores: %s, mem: cores * 2}\ndestinations:\n  d: {runner: slurm}\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "rules.yml").write_text(RULES % "job.id")
    return tmp_path / "rules.yml"


@pytest.fixture(params=["module", "pipes"])
def engine(request, command):
    return command if request.param == "pipes" else None


def evaluate(code, host, engine=None):
    """The last line's value, by way of a parameter."""
    *statements, last = code.splitlines()
    rule = {"if": True, "execute": "\n".join([*statements, f"entity.params['seen'] = repr(({last})).encode().hex()"])}
    rules = allot.load(
        {"tools": {"t": {"params": {}, "rules": [rule]}}, "destinations": {"d": {"runner": "x"}}}, engine=engine
    )
    decision = rules.decide({"tool": "t"}, host=host)
    return bytes.fromhex(decision["params"]["seen"]).decode() if decision["status"] == "ok" else decision


def test_the_wheel_works_alone_and_caches_its_compiled_module(path, tmp_path):
    script = "import allot, sys; print(allot.load(sys.argv[1:]).decide({'tool': 't', 'id': 3})['mem'])"

    def run():
        arguments = [os.environ["ALLOT_WHEEL_PYTHON"], "-I", "-c", script, path]
        assert subprocess.check_output(arguments, env={"ALLOT_CACHE": tmp_path}, text=True) == "6\n"
        [cached] = (tmp_path / "compiled").iterdir()
        return cached, cached.stat().st_mtime_ns

    assert run() == run()


def test_decisions_equal_the_commands(path, command, engine):
    jobs = [{"tool": "t", "id": 4}, {"tool": "t", "id": -1}, {"tool": "t", "user": "zoë@example.org"}]
    lines = "".join(json.dumps(job) + "\n" for job in jobs)
    printed = subprocess.check_output([command, "decide", path, "--jobs", "-"], input=lines, text=True)
    rules = allot.load([path], engine=engine)
    assert [rules.decide(job) for job in jobs] == [json.loads(line) for line in printed.splitlines()]
    assert "did you mean `params`" in rules.decide({"tool": "t", "parms": {}})["message"]
    assert "rules.yml:2" in rules.explain({"tool": "t"})
    assert rules.render({"tool": "t", "id": 4}, "slurm")["data"]["mem"] == "8192M"


def test_the_authors_tools_equal_the_commands(tmp_path, command):
    def written(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def printed(*words):
        return json.loads(subprocess.run([command, *words, "--format", "json"], capture_output=True).stdout)

    old, new = written("old.yml", RULES % 2), written("new.yml", RULES % "4, gpu: 1")
    suite = written("suite.yml", "version: 1\ntests:\n  - {name: a, job: {tool: t}, expect: {cores: 3}}\n")
    rows = "tool,requested_mem_bytes,peak_mem_bytes,runtime_seconds\n" + "t,64G,2G,3600\n" * 80
    history = written("history.csv.gz", gzip.compress(rows.encode()))
    listing = written("sinfo.txt", "NODELIST|PARTITION|CPUS|MEMORY\nn1|batch|8|32000\n")
    rules = allot.load(old)
    assert allot.lint(new) == printed("lint", new) != []
    assert allot.test(rules, suite) == printed("test", suite, "--rules", old)
    assert allot.diff(rules, new) == printed("diff", "--old", old, "--new", new)
    assert allot.advise([history], rules, floor=3)["report"] == printed(
        "advise", old, "--floor=3", "--history", history
    )
    assert allot.inventory(listing)["nodes"] == printed("inventory", listing)["nodes"]
    assert allot.fmt(old) == subprocess.check_output([command, "fmt", old], text=True)
    with pytest.raises(allot.LoadError, match=r"broken\.yml:1"):
        allot.diff(rules, written("broken.yml", "tools: ["))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(path, encoding):
    path.write_bytes((RULES % 5).replace("\n", "\r\n").encode(encoding))
    assert allot.load(path).decide({"tool": "t"})["cores"] == 5


def test_templates_and_urls(tmp_path):
    (tmp_path / "rules.yml.j2").write_text(RULES % "{{ width }} ")
    server = HTTPServer(("127.0.0.1", 0), lambda *request: SimpleHTTPRequestHandler(*request, directory=tmp_path))
    threading.Thread(target=server.handle_request, daemon=True).start()
    rules = allot.load(f"http://127.0.0.1:{server.server_port}/rules.yml.j2", variables={"width": 6})
    server.server_close()
    assert rules.decide({"tool": "t"})["cores"] == 6


def test_faulty_rules_name_their_place(path):
    path.write_text(RULES % "1 +")
    with pytest.raises(allot.LoadError, match="rules.yml:2") as caught:
        allot.load(path)
    assert caught.value.diagnostics[0]["line"] == 2
    with pytest.raises(allot.LoadError, match="cannot read .*absent.yml"):
        allot.load("absent.yml")


def test_draws_follow_the_seed():
    rules = allot.load(
        {"tools": {"t": {"cores": "import random\nrandom.randint(1, 10**6)"}}, "destinations": {"d": {}}}
    )
    drawn = [rules.decide({"tool": "t"}, **chance)["cores"] for chance in ({"random": False}, {"seed": 5}, {"seed": 5})]
    assert drawn[0] == 1 and drawn[1] == drawn[2]
    assert len({rules.decide({"tool": "t"})["cores"] for _ in range(5)}) > 1


def test_an_edit_is_taken_up_and_a_broken_one_is_not(path, caplog):
    rules = allot.load(path, reload_every=0)
    for text, cores in [(RULES % 7, 7), (RULES % "(", 7), ("", 7), (None, 7), (RULES % 9, 9)]:
        path.unlink() if text is None else path.write_text(text)
        assert rules.decide({"tool": "t"})["cores"] == cores
    assert caplog.text.count("Keeping the last good rules") == 3 and "rules.yml:2" in caplog.text


def test_threads_decide_at_once(path, engine):
    path.write_text(RULES % "app.wait() * 0 + job.id")
    rules, together = allot.load(path, engine=engine), threading.Barrier(4, timeout=60)

    def decide(number):
        return rules.decide({"tool": "t", "id": number}, host=allot.Host({"app": together}))["cores"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(decide, range(1, 201))) == list(range(1, 201))


def test_forked_children_and_their_parent_decide_at_once(path, engine):
    rules = allot.load(path, engine=engine)

    def is_right(first):
        return all(rules.decide({"tool": "t", "id": n})["cores"] == n for n in range(first, first + 100))

    children = []
    for first in (100, 200, 300):
        if not (child := os.fork()):
            try:
                os._exit(0 if is_right(first) and allot.load(path).decide({"tool": "t"})["cores"] == 1 else 1)
            finally:
                os._exit(2)
        children.append(child)
    assert is_right(1)
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]


def test_a_trap_is_met_with_a_fresh_instance(path, caplog):
    rules = allot.load(path)
    [instance] = rules._edition.idle
    size = instance._memory.data_len(instance._store)
    instance._memory.write(instance._store, b"\xff" * size, 0)
    assert rules.decide({"tool": "t", "id": 2})["cores"] == 2
    assert "Starting a fresh engine" in caplog.text and instance not in rules._edition.idle


def test_an_interruption_in_the_host_reaches_the_caller(path, engine):
    path.write_text(RULES % "app.run()")
    rules = allot.load(path, engine=engine)
    with pytest.raises(SystemExit):
        rules.decide({"tool": "t"}, host=allot.Host({"app": SimpleNamespace(run=sys.exit)}))
    assert rules.decide({"tool": "t"}, host=allot.Host({"app": SimpleNamespace(run=lambda: 3)}))["cores"] == 3


@pytest.mark.parametrize(
    "code",
    [
        "import copy, datetime\n"
        "copy.deepcopy([None, 1.5, 'é', (1, {2}), {1: {'$x': b'a'}}, float('inf'), datetime.date(2026, 1, 2)])",
        "import copy, datetime\n"
        "copy.copy(datetime.timedelta(days=-1, seconds=5)), copy.copy(datetime.datetime(2026, 1, 2, 3))",
        "from decimal import Decimal\nd = Decimal('2.50')\n"
        "f'{d:.1f}', str(-d * 2), 3 - d < 1, float(d), int(d), repr(d)",
        "import os\n"
        "os.path.isdir('/'), os.path.join('a', 'b'), os.environ.get('NO_SUCH_NAME', 'x'), 'PATH' in os.environ",
        "import array\na = array.array('i', [1, 2, 3])\na[0] = 7\ndel a[1]\n"
        "len(a), list(a[::-1]), isinstance(a, array.array)",
        "import io\nlines = io.StringIO('a\\nb\\nc')\nnext(lines), [line for line in lines]",
        "import http\ns = http.HTTPStatus.OK\ns == 200, s + 1, s is http.HTTPStatus.OK, isinstance(s, int), {s: 1}[s]",
        "try:\n  open('/no/such/file')\nexcept OSError as e:\n  seen = type(e).__name__, str(e)\nseen",
        "try:\n  import no_such_module\nexcept ImportError:\n  seen = 1\nseen",
        "import contextlib\nwith contextlib.suppress(KeyError):\n  seen = 1\n  seen = {}['x']\nseen",
        "import sqlite3\ntry:\n  raise sqlite3.DataError('own')\nexcept (KeyError, sqlite3.Error) as e:\n"
        "  seen = str(e)\nseen",
        "import textwrap\nwide = textwrap.wrap('a ' * 3000, 1)\nlen(wide), wide[5], sum(1 for _ in wide)",
    ],
)
def test_host_objects_behave_as_in_python(code):
    *statements, last = code.splitlines()
    names = {}
    exec("\n".join(statements), names)
    assert evaluate(code, allot.Host()) == repr(eval(last, names))


def test_a_failed_with_block_rolls_back(engine):
    database = sqlite3.connect(":memory:")
    database.execute("create table seen (n unique)")
    code = (
        "import sqlite3\ntry:\n  with app:\n    for n in (1, 1):\n"
        "      app.execute('insert into seen values (?)', (n,))\n"
        "except sqlite3.IntegrityError:\n  pass\napp.execute('select count(*) from seen').fetchone()"
    )
    assert evaluate(code, allot.Host({"app": database}), engine) == "(0,)"


@pytest.mark.parametrize("code", ["app.upper()", "open(app)", "import os\nos.getpid()"])
@pytest.mark.parametrize("host", [None, allot.Host({"app": "x"}, trusted=False)])
def test_no_use_of_a_host_that_is_absent_or_forbidden(code, host):
    assert evaluate(code, host)["status"] == "needs_host"
