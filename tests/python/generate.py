"""Makes random Python from a grammar. Most of it is well typed, and some is not, so that errors are compared too."""

import random
import re
import struct

# In a form, <kind> stands for any form of that kind. The first list of a kind has the forms that end the recursion.
GRAMMAR: dict[str, tuple[str, str]] = {
    "int": (
        "0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ 8 ¦ 16 ¦ 64 ¦ 1024 ¦ (-1) ¦ (-5) ¦ 123456789 ¦ 9007199254740993 ¦ True ¦ n ¦ m",
        """(<int> + <int>) ¦ (<int> - <int>) ¦ (<int> * <int>) ¦ (<int> // <int>) ¦ (<int> % <int>) ¦ (-<int>)
        ¦ (<small> ** <small>) ¦ (<int> << <small>) ¦ (<int> >> <small>) ¦ (<int> & <int>) ¦ (<int> | <int>)
        ¦ (<int> ^ <int>) ¦ (~<int>) ¦ abs(<int>) ¦ int(<float>) ¦ int(<digits>) ¦ int(<digits>, <base>) ¦ len(<str>)
        ¦ len(<list>) ¦ len(<dict>) ¦ round(<float>) ¦ round(<int>, <small>) ¦ sum(<list>) ¦ min(<list>)
        ¦ max(<int>, <int>) ¦ <list>[<small>] ¦ <str>.find(<str>) ¦ <str>.rfind(<str>, <bound>, <bound>)
        ¦ <str>.count(<str>, <bound>) ¦ <str>.index(<str>, <small>) ¦ <list>.index(<int>) ¦ <list>.count(<int>)
        ¦ <dict>.get(<str>, <int>) ¦ <dict>[<str>] ¦ (<int> if <bool> else <int>) ¦ (<int> or <int>)
        ¦ pow(<int>, 5, <int>) ¦ (<int>).bit_length() ¦ (lambda n, k=<int>: <int> + k)(<int>) ¦ <range>[<small>]
        ¦ next(iter(<list>), <int>) ¦ max(<list>, key=lambda n: <int>, default=0) ¦ math.ceil(<float>)""",
    ),
    "small": ("0 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ 9 ¦ (-1) ¦ (-2) ¦ (-7)", ""),
    "bound": ("0 ¦ 1 ¦ 2 ¦ 4 ¦ 30 ¦ -1 ¦ -3 ¦ -30 ¦ None", ""),
    "base": ("0 ¦ 2 ¦ 8 ¦ 10 ¦ 16 ¦ 36", ""),
    "digits": ("'12' ¦ ' -7 ' ¦ '+0x1f' ¦ '1_0' ¦ '1__0' ¦ '010' ¦ '0b11' ¦ '' ¦ '1.5' ¦ '1e3' ¦ '.5_1' ¦ '-inf'", ""),
    "float": (
        "0.0 ¦ (-0.0) ¦ 0.1 ¦ 0.5 ¦ 2.5 ¦ 3.8 ¦ 2.675 ¦ 1e16 ¦ 1e-5 ¦ 1e308 ¦ (-7.25) ¦ x ¦ <bits> ¦ <decimal>",
        """(<float> + <number>) ¦ (<number> - <float>) ¦ (<float> * <number>) ¦ (<number> / <number>)
        ¦ (<float> // <number>) ¦ (<number> % <float>) ¦ (<float> ** <small>) ¦ (<decimal> ** <decimal>)
        ¦ float(<int>) ¦ float(<digits>) ¦ round(<float>, <small>) ¦ abs(<float>) ¦ min(<number>, <number>, <number>)
        ¦ math.sqrt(<number>) ¦ math.log(<number>) ¦ math.log2(<decimal>) ¦ math.exp(<decimal>)
        ¦ sum([<float>, <float>, <float>])""",
    ),
    "number": ("<int> ¦ <float>", "<int> ¦ <float>"),
    "bool": (
        "True ¦ False",
        """(<number> <order> <number>) ¦ (<int> <order> <int> <order> <int>) ¦ (<str> <order> <str>)
        ¦ (<list> <order> <list>) ¦ (<set> <order> <set>) ¦ (<any> == <any>) ¦ (<int> in <list>) ¦ (<str> in <str>)
        ¦ (<str> not in <dict>) ¦ (<int> in <range>) ¦ (not <any>) ¦ (<bool> and <bool>) ¦ (<bool> or <bool>)
        ¦ (<any> is None) ¦ any(<bool> for n in <list>) ¦ all(<list>) ¦ isinstance(<any>, (int, str)) ¦ <str>.<test>()
        ¦ <str>.startswith(<str>, <bound>) ¦ <str>.endswith((<str>, <str>), <bound>, <bound>)
        ¦ <set>.issubset(<list>) ¦ <set>.isdisjoint(<list>) ¦ (<dict>.items() <order> <dict>.items())""",
    ),
    "order": ("< ¦ <= ¦ > ¦ >= ¦ == ¦ !=", ""),
    "test": ("isalpha ¦ isdigit ¦ isalnum ¦ isspace ¦ islower ¦ isupper ¦ istitle ¦ isidentifier ¦ isprintable", ""),
    "case": ("lower ¦ upper ¦ title ¦ capitalize ¦ swapcase ¦ casefold ¦ strip ¦ lstrip ¦ rstrip ¦ expandtabs", ""),
    "str": (
        r"""'' ¦ 'a' ¦ 'b' ¦ ' ' ¦ ',' ¦ 'ab' ¦ 'a,b,,c' ¦ '  Two  words ' ¦ 'aaa' ¦ '42' ¦ '-3' ¦ 'x\ty\r\nz\n'
        ¦ "it's" ¦ 'Größe é' ¦ '日本a' ¦ 'GPU_a100' ¦ s""",
        """(<str> + <str>) ¦ (<str> * <small>) ¦ <str>[<small>] ¦ <str><slice> ¦ <str>.<case>() ¦ <str>.strip(<str>)
        ¦ <str>.replace(<str>, <str>, <small>) ¦ <str>.join(<words>) ¦ <str>.center(<small>, '*') ¦ <str>.zfill(<small>)
        ¦ <str>.ljust(<small>) ¦ <str>.removeprefix(<str>) ¦ str(<any>) ¦ repr(<any>) ¦ ascii(<str>) ¦ hex(<int>)
        ¦ format(<number>, '<spec>') ¦ format(<str>, '<spec>') ¦ '{0:<spec>}|{k!r}'.format(<number>, k=<any>)
        ¦ ('<percent> <percent>' % (<number>, <number>)) ¦ ('<percent>' % <str>) ¦ f'{n:<spec>}{x:<spec>}{s!r:>{9}}'
        ¦ <str>.encode().upper().decode() ¦ json.dumps(<any>, default=list) ¦ re.sub('[a-c]+', '-', <str>)""",
    ),
    "slice": ("[<bound>:<bound>] ¦ [<bound>:<bound>:<small>] ¦ [::-1]", ""),
    "words": (
        "[] ¦ ['b', 'a'] ¦ ('x',)",
        """<str>.split() ¦ <str>.split(<str>, <small>) ¦ <str>.rsplit(None, <small>) ¦ <str>.rsplit(<str>, <small>)
        ¦ <str>.splitlines(<bool>) ¦ <str>.partition(<str>) ¦ <str>.rpartition(<str>) ¦ sorted(<words>, key=len)
        ¦ list(<dict>) ¦ list(map(str, <list>)) ¦ [<str> for s in <words>]""",
    ),
    "list": (
        "[] ¦ [1] ¦ [3, 1, 2] ¦ [8, 16, 0, 32, 8, 24] ¦ items",
        """[<int>, <int>, <int>] ¦ (<list> + <list>) ¦ (<list> * <small>) ¦ <list><slice> ¦ [*<list>, <int>]
        ¦ sorted(<list>, key=lambda n: <int>, reverse=<bool>) ¦ list(reversed(<list>)) ¦ list(<range>) ¦ sorted(<set>)
        ¦ [<int> for n in <list> if <bool>] ¦ [n * m for n in <list> for m in <list>] ¦ list(<dict>.values())
        ¦ list(filter(None, <list>)) ¦ [n + m for n, m in zip(<list>, <list>)] ¦ list(divmod(<int>, <int>))
        ¦ [n - m for n, m in enumerate(<list>, <small>)] ¦ list(set(<list>))""",
    ),
    "range": ("range(<small>) ¦ range(<small>, 12, <small>)", "<range><slice>"),
    "set": (
        "set() ¦ set([8, 0, 16]) ¦ frozenset([1, 9]) ¦ {1, 2, 4, 8, 16}",
        """set(<list>) ¦ (<set> | <set>) ¦ (<set> & <set>) ¦ (<set> - <set>) ¦ set(sorted(<set> ^ <set>))
        ¦ <set>.union(<list>) ¦ <set>.intersection(<list>) ¦ {n * 3 for n in <list>} ¦ set(<set>)""",
    ),
    "dict": (
        "{} ¦ {'a': 1, 'b': 2} ¦ table",
        """{<str>: <int>, <str>: <int>} ¦ {**<dict>, <str>: <int>} ¦ (<dict> | <dict>) ¦ dict(zip(<words>, <list>))
        ¦ {s: <int> for s in <words>} ¦ dict.fromkeys(<words>, <int>) ¦ collections.Counter(<str>)
        ¦ collections.OrderedDict(<dict>) ¦ collections.defaultdict(int, <dict>)""",
    ),
    "any": ("None ¦ <int> ¦ <str>", "<number> ¦ <bool> ¦ <str> ¦ <list> ¦ <words> ¦ <dict> ¦ <range> ¦ (<any>, <any>)"),
    "statement": (
        """n = <int> ¦ m += <int> ¦ x *= <number> ¦ s += <str> ¦ n, m = m, <int> ¦ n, *items = <list>
        ¦ out.append(<any>) ¦ out.append(<any>) ¦ items.append(<int>) ¦ items.insert(<small>, <int>)
        ¦ out.append(items.pop(<small>))
        ¦ items<slice> = <list> ¦ del items<slice> ¦ items[<small>] -= <int> ¦ items.sort(reverse=<bool>)
        ¦ items += <list> ¦ table[<str>] = <int> ¦ table.update(<dict>) ¦ out.append(table.pop(<str>, None))
        ¦ table.setdefault(<str>, <int>) ¦ assert <bool>, <str> ¦ out.append(m := <int>)""",
        """if <bool>:<block>\nelif <bool>:<block>\nelse:<block> ¦ for n in tuple(<list>)[:3]:<loop>\nelse:<block>
        ¦ for s, m in list(table.items())[:2]:<loop>
        ¦ try:<block>\nexcept (LookupError, ValueError) as e:\n    out.append(type(e).__name__)\nfinally:<block>
        ¦ try:<block>\nexcept ArithmeticError:<block>\nelse:<block>
        ¦ def f(n, m=m, x=x, s=s, *, items=items):<block>\n    return <any>\nout.append(f(<int>))
        ¦ def g(n=n, m=m, x=x, s=s, items=items):<block>\n    yield <int>\n    yield from <list>\nout.extend(g())
        ¦ match <any>:\n    case 0 | None: out.append(0)\n    case [a, *b]: out.append(b)
    case {'a': a}: out.append(a)\n    case str() as a if a: out.append(a)""",
    ),
}
FORMS = {
    kind: tuple([form.strip() for form in forms.split("¦") if form.strip()] for forms in lists)
    for kind, lists in GRAMMAR.items()
}
VALUES = ["int", "float", "bool", "str", "words", "list", "dict"]
START = """import collections, json, math, re
n, m, x, s, items, table, out = 4, -3, 1.5, 'a b', [5, 2, 9], {'b': 7}, []
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def case(self) -> str:
        if self.random.random() < 0.2:
            statements = "\n".join(self.form("statement", 2) for _ in range(3))
            return f"{START}{statements}\nout, n, m, x, s, items, table"
        return START + self.form(self.random.choice([*VALUES, "str", "str", "set"]), self.random.randint(1, 3))

    def form(self, kind: str, depth: int) -> str:
        leaves, branches = FORMS[kind]
        form = self.random.choice(branches if depth > 0 and branches and self.random.random() < 0.8 else leaves)
        inner = max(depth - 1, 1) if kind == "statement" else depth - 1
        return re.sub(
            r"<([a-z]+)>", lambda hole: self.fill(hole[1], depth - 1 if hole[1] in ("block", "loop") else inner), form
        )

    def fill(self, kind: str, depth: int) -> str:
        pick = self.random.choice
        match kind:
            case "bits":
                return f"float('{struct.unpack('d', self.random.randbytes(8))[0]!r}')"
            case "decimal":
                return str(round(self.random.uniform(0, 30), self.random.randint(1, 4)))
            case "spec":
                parts = ["< > ^ = *^ 0> 0=", "+ -", "#", "0", "1 7 12", ", _", ".0 .1 .3 .17"]
                spec = "".join(pick(part.split()) for part in parts if self.random.random() < 0.3)
                return spec + pick(["", "", "", *"dfffeggGsxb%n"])
            case "percent":
                parts = ["- + 0 # -0 +0", "3 9", ".0 .2 .10"]
                return (
                    "%"
                    + "".join(pick(part.split()) for part in parts if self.random.random() < 0.4)
                    + pick("ssrddfegx")
                )
            case "block" | "loop":
                lines = [self.form("statement", depth) for _ in range(self.random.randint(1, 2))]
                if kind == "loop":
                    lines.insert(1, f"if {self.form('bool', 1)}: {pick(['break', 'continue'])}")
                return "".join("\n    " + line for line in "\n".join(lines).split("\n"))
        if kind in VALUES and self.random.random() < 0.02:
            return "(" + pick(["None", "2.5", "3", "'a'", "[2]", "(1, 2)", "{}"]) + ")"
        return self.form(kind, depth)
