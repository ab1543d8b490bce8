"""Templates and variable files for ansible-core to judge: every filter with each of its arguments, on many values."""

import random

VARIABLES = """
root: /data
tmp: "{{ root }}/tmp"
count: 4
twice: "{{ count * 2 }}"
as_text: "{{ count }} "
alias: "{{ names }}"
nothing:
raw: !unsafe "{{ not_rendered }}"
names: [b, A, a, c]
disks: {5: {path: /d5}, "6": {path: /d6}, db: {path: /db}}
base: &base {cores: 2, tags: [x], env: {A: 1}}
derived: {<<: *base, cores: 4}
day: 2024-01-01
repeated: 1
repeated: 2
queues:
  - {name: short, mem: 64, gpus: [t4], site: {id: 2}}
  - {name: Long, mem: 256.5, gpus: [], site: {id: 1}}
  - {name: gpu, mem: 64, gpus: [a100, h100], site: {id: 2}}
"""

TEXTS = ["'gpu-a100'", "'A b  c'", "''", "'/a/b.tar.gz'", "'one\\n\\ntwo\\n'", '"it\'s"', "' x '", "'é<&>'", "tmp"]
NUMBERS = ["0", "7", "(-7)", "2.5", "3.5", "(-0.25)", "1e21", "0.00001", "1024", "12345678", "true"]
NUMERALS = ["'12'", "'2.9'", "' 3 '", "'0x1f'", "'ff'", "'1e3'", "'1_000'", "none", "[]"]
LISTS = ["[]", "[3, 1, 2, 1]", "names", "[1, [2, [3, none]], 'null']", "[8, 16, 64, 0]", "(1, 2)", "range(3)"]
MAPS = ["{}", "base", "derived", "{'b': 1, 'A': 2, 'a': 0}", "{'tags': ['y', 'x'], 'env': {'B': 2}}"]
AWKWARD = [
    "['no', '1e3', '010', '1:30', '', 'a: b', 'a,b', 'a:b', '#x', '- x', '-x', 'null', '1.5', '2024-01-01', \"it's\"]",
    "{'a': [[1], [{'b': none, 'c': [true]}]], 'z': {}, 'm': [], 'f': 1e21}",
    "queues",
]
WORDS = ["'yes'", "'On'", "'1'", "'y'", "'no'", "'off'", "'1.0'", "1.0", "2", "''", "none", "[0]"]
SIZES = ["'1 GB'", "'16'", "16", "'1.5k'", "'2 Mb'", "'3GiB'", "'2 gigabyte'", "'1T'", "'7B'", "'x'", "'2gb'"]
ANYTHING = TEXTS + NUMBERS + LISTS[:-1] + MAPS + AWKWARD + ["none"]
PATTERNS = ["'a'", "'(?P<kind>[a-z]+)-(.*)'", "'^t'", "'(A)|(b)'", "'.'"]

#: What goes before, and what comes after it, in which `@` stands for each of the values in the third column.
EXPRESSIONS = [
    (ANYTHING, ["", "| string", "| to_json", "| to_nice_json", "| quote", "| type_debug", "| tojson"]),
    (TEXTS + NUMBERS[:6] + LISTS[:-1] + MAPS, ["~ ''"]),
    (ANYTHING, ["is number", "is string", "is mapping", "is sequence", "is iterable", "is integer", "is float"]),
    (ANYTHING, ["| default(1, true)", "| d(default_value=1, boolean=true)", "| mandatory('x')", "is boolean"]),
    (TEXTS, ["| upper", "| lower", "| title", "| capitalize", "| trim", "| trim('g ')", "| length", "| list"]),
    (
        TEXTS,
        ["| center(12)", "| replace('a', 'b')", "| replace(' ', '', 1)", "| replace('a', 1, count=0)", "| reverse"],
    ),
    (TEXTS, ["| indent", "| indent(2, true)", "| indent(width=2, blank=true)", "| indent('> ')", "| first", "| last"]),
    (
        TEXTS,
        ["| truncate(5, leeway=0)", "| truncate(5, true, '.', 0)", "| split", "| split('a', 1)", "[1:3]", "[::-1]"],
    ),
    (TEXTS, ["| basename", "| dirname", "| splitext", "| ansible.builtin.basename", "| regex_escape('posix_basic')"]),
    (TEXTS, ["| regex_escape", "| comment", "| comment('c')", "| comment('cblock')", "| comment('xml', prefix='')"]),
    (TEXTS, ["| comment(decoration='; ', prefix_count=2, postfix='--', beginning='<', end='>')", "* 2"]),
    (TEXTS, [".split()", ".rsplit('a', 1)", ".partition('-')", ".zfill(12)", ".removeprefix('gpu')", ".title()"]),
    (TEXTS, [".startswith(('g', 'A'))", ".strip('g')", ".find('a')", ".splitlines()", ".ljust(9, '.')", ".isdigit()"]),
    (TEXTS, ["| regex_search(@)", "| regex_search(@, ignorecase=true)", "| regex_search(@, multiline=true)"], PATTERNS),
    (
        TEXTS,
        ["| regex_search(@, '\\\\2', '\\\\1')", "| regex_search(@, '\\\\g<kind>')", "| regex_findall(@)"],
        PATTERNS,
    ),
    (
        TEXTS,
        ["| regex_replace(@)", "| regex_replace(@, '<\\\\g<0>>', count=1)", "| regex_findall(@, true, true)"],
        PATTERNS,
    ),
    (
        TEXTS,
        ["| regex_replace(@, '_', true)", "| regex_replace(pattern=@, replacement='', mandatory_count=1)"],
        PATTERNS,
    ),
    (TEXTS, ["is match(@)", "is search(@, ignorecase=true)", "is regex(@, match_type='fullmatch')"], PATTERNS),
    (NUMBERS, ["| round", "| round(1)", "| round(0, 'ceil')", "| round(method='floor', precision=1)", "| abs"]),
    (NUMBERS, ["| human_readable", "| human_readable(true)", "| human_readable(unit='K')", "| pow(2)", "| root"]),
    (NUMBERS, ["| log", "| log(10)", "| root(3)", "is odd", "is divisibleby(7)"]),
    (NUMBERS[:6], ["+ @", "- @", "* @", "/ @", "// @", "% @", "** 2", "== @", "< @"], ["2", "(-2)", "0.5", "7.0", "0"]),
    (NUMBERS[:6] + NUMERALS, ["| int", "| int(5)", "| int(base=16)", "| int(0, 0)", "| float", "| float(default=2)"]),
    (["'%s'", "'%5.1f|'", "'%03d'", "'%r'", "'%x'", "'%d%%'"], ["% @", "| format(@)"], ["7", "2.5", "'a'", "none"]),
    (["'{}'", "'{:>6.2f}'", "'{0!r}'", "'{:,}'"], [".format(@)"], ["1234567", "2.5", "'a'"]),
    (SIZES, ["| human_to_bytes", "| human_to_bytes('G')", "| human_to_bytes(default_unit='M', isbits=true)"]),
    (WORDS, ["| bool", "is truthy", "is truthy(convert_bool=true)", "is falsy(true)", "| ternary('y', 'n')"]),
    (WORDS, ["| ternary('y', 'n', 'null')", "| ternary(true_val=1, false_val=none, none_val=3)"]),
    (LISTS, ["| sort", "| sort(true)", "| sort(case_sensitive=true)", "| min", "| max", "| max(true)", "| sum"]),
    (LISTS, ["| unique", "| unique(case_sensitive=true)", "| join", "| join(', ')", "| first", "| last", "| length"]),
    (LISTS, ["| flatten", "| flatten(1)", "| flatten(levels=0)", "| flatten(skip_nulls=false)", "| reverse | list"]),
    (LISTS, ["| batch(3) | list", "| batch(3, 0) | list", "| slice(3) | list", "| slice(3, 'x') | list", "is any"]),
    (LISTS, ["| map('string') | list", "| select | list", "| reject('eq', 1) | list", "| select('in', [1]) | list"]),
    (LISTS, ["| zip('xy') | list", "| zip_longest([0], fillvalue=9) | list", "| product([0, 1]) | list", "is all"]),
    (LISTS, ["is contains(1)", "is subset(range(4))", "is superset([1])", "| map('regex_replace', '$', '!') | list"]),
    (
        LISTS[1:5:3],
        ["| union(@)", "| intersect(@)", "| difference(@)", "| symmetric_difference(@)"],
        LISTS[:5:4] + ["[2, 8]"],
    ),
    (["names"], ["| union(['z', 'a']) | sort(false, true)", "| difference(['a']) | sort", ".index('a')"]),
    (["['a', '/b', 'c']", "['a', 'b/', 'c']", "'x'"], ["| path_join"]),
    (MAPS, ["| dictsort", "| dictsort(true)", "| dictsort(reverse=true)", "| items | list", "| list", "| length"]),
    (MAPS, ["| dict2items", "| dict2items('n', 'v')", "| dict2items(key_name='n') | items2dict(key_name='n')"]),
    (MAPS, [".keys() | list", ".values() | list", ".items() | list", ".get('a')", ".get('cores', 1)", ".copy()"]),
    (MAPS, ["| combine(@)", "| combine(@, recursive=true)", "| combine(@, {'z': 1})", "| combine([@, base])"], MAPS),
    (
        MAPS[1:3],
        ["| combine(" + MAPS[4] + ", list_merge=@)"],
        [repr(way) for way in ("keep", "append", "prepend", "append_rp", "prepend_rp", "other")],
    ),
    (["[base, {'a': 1}]", "[]"], ["| combine"]),
    (
        MAPS + AWKWARD + LISTS[:5],
        ["| to_yaml(width=999)", "| to_nice_yaml", "| to_nice_yaml(2)", "| to_yaml | from_yaml"],
    ),
    (MAPS + AWKWARD, ["| to_nice_yaml(indent=2, sort_keys=false, explicit_start=true)", "| to_json | from_json"]),
    (MAPS + AWKWARD, ["| to_yaml(default_flow_style=true, width=999)", "| to_json(indent=1, sort_keys=true)"]),
    (MAPS, ["| to_nice_json(indent=2, sort_keys=false)", "| to_json(separators=(',', ':'))"]),
    (["'é'", "'a b'", "5", "none"], ["| to_json(ensure_ascii=false)", "| to_yaml", "| to_nice_yaml"]),
    (
        ["queues"],
        ["| map(attribute=@) | list", "| sort(attribute=@)", "| unique(attribute=@)"],
        ["'name'", "'site.id'"],
    ),
    (["queues"], ["| sort(attribute='mem,name')", "| max(attribute='mem')", "| sum('mem', 1)", "| join('+', 'name')"]),
    (["queues"], ["| sum(attribute='gpus', start=[])", "| subelements('gpus')", "| subelements('x', true)"]),
    (
        ["queues"],
        [
            "| selectattr('mem', '>', 64) | list",
            "| rejectattr('gpus') | list",
            "| groupby('mem') | map('first') | list",
        ],
    ),
    (["queues"], ["| selectattr('name', 'match', 'g') | list", "| selectattr('gpus', 'contains', 't4') | list"]),
    (
        ["queues"],
        ["| map(attribute='x', default=0) | list", "| map(attribute='x') | list", "| items2dict('name', 'mem')"],
    ),
    (["[5, 'db']", "['6']"], ["| map('extract', disks) | list", "| map('extract', disks, 'path') | list"]),
    (["'23.1'", "'23.10'", "23.2", "'1.0.0rc1'"], ["is version('23.2', @)"], ["'<'", "'ge'", "'=='"]),
    (["twice", "as_text", "alias", "nothing", "raw", "disks", "derived", "repeated"], ["", "| type_debug"]),
    (["day"], ["", "| string"]),
    (["disks"], [".5.path", "['6'].path", "[6].path", ".x", ".x | default(1)", ".x.y | default(1)", ".x | to_json"]),
    (["disks.x"], ["is defined", "| mandatory", "| int", "| bool", "| ternary(1, 2)", "| length", "~ 'a'", "| join"]),
]

STATEMENTS = [
    "{% for name in names %}\n  {{ loop.index }}:{{ name }}{{ ',' if not loop.last }}\n{% endfor %}\n",
    "  {%- if count > 2 -%}  big  {%- else %} small {%+ endif %}\nnext",
    "{% for key, value in base.items() if key != 'env' %}{{ key }}={{ value }} {% else %}none{% endfor %}",
    "{% set ns = namespace(n=0) %}{% for q in queues %}{% set ns.n = ns.n + q.mem %}{% endfor %}{{ ns.n }}",
    "{% set found = [] %}{% for q in queues %}{% set _ = found.append(q.name) %}{% endfor %}{{ found }}",
    "{% set d = base.copy() %}{% set _ = d.update({'cores': 8}) %}{{ d }} {{ base.cores }}",
    "{% macro size(n, unit='G') %}{{ n }}{{ unit }}{% endmacro %}{{ size(1) }} {{ size(2, unit='M') }}",
    "{% filter upper %}a{{ root }}{% endfilter %}{% raw %}{{ x }}{% endraw %}{# note #}\n.",
    "{% for mem, group in queues | groupby('mem') %}{{ mem }}:{{ group | length }} {% endfor %}",
    "{{ 2 ** 3 ** 2 }} {{ 12 / 2 * 3 }} {{ 7 // 2 * 2 }} {{ count % 3 }} {{ 1 < count < 5 }} {{ 'a' in 'cat' }}",
    "{{ 'x' ~ 1.0 ~ none ~ true ~ [1, 'a'] }} {{ names + [1] }} {{ nothing or 'other' }} {{ dict(a=1) }}",
]

SCALARS = """
yes No ON off y n True nULL ~ null 0755 -017 0o17 089 0_7 00 0x1F 0b101 -0x1f 1_000 +5 1:30 -1:30:05 0:30 1:60 1:5
12:00:00 01:00:00 1:30.5 1e3 1e+3 1.0e3 1.0e+3 1. .5 -.5 +.5 1_0.5 .inf -.INF 1.2.3 23.10 _1 1_ 0.0 -0 0x 08.5
""".split()


def templates():
    for subjects, endings, *values in EXPRESSIONS:
        for subject in subjects:
            for ending in endings:
                for value in values[0] if "@" in ending else [""]:
                    yield "{{ " + subject + " " * (ending[:1] not in ".[") + ending.replace("@", value) + " }}"
    yield from STATEMENTS


def scalars(seed, count):
    """Unquoted words for a variables file: the known traps, and random ones that look like numbers."""
    draw = random.Random(seed)
    made = ("".join(draw.choices("0011567899_:.e+-xb", k=draw.randint(1, 6))) for _ in range(count))
    return SCALARS + [word for word in made if word[0] not in "-:" and word[-1] != ":"]
