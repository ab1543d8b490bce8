"""Runs the written and the generated cases in CPython, and prints each with its outcome as a line of JSON.

Usage: reference.py SEED COUNT

A file in lines/ has one case a line. A file in programs/ has cases of several lines, with `---` between them.
Each line of templates.txt is a template, which TPV pastes into an f-string.
"""

import ast
import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from generate import Generator

HERE = Path(__file__).parent


def written() -> Iterator[tuple[str, str]]:
    for path in sorted(HERE.glob("lines/*.txt")):
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
            if line and not line.startswith("#"):
                yield f"lines/{path.name}:{number}", line
    for path in sorted(HERE.glob("programs/*.txt")):
        number = 1
        for program in path.read_text("utf-8").split("\n---\n"):
            yield f"programs/{path.name}:{number}", program
            number += program.count("\n") + 2


def outcome(code: str) -> dict[str, str]:
    """Runs statements and then a last expression in one namespace, as TPV does."""
    names: dict[str, object] = {}
    try:
        block = ast.parse(code)
        last = block.body.pop()
        assert isinstance(last, ast.Expr), "a case must end in an expression"
        exec(compile(block, "<case>", "exec"), names)
        return {"value": repr(eval(compile(ast.Expression(last.value), "<case>", "eval"), names))}
    except Exception as error:
        return {"error": type(error).__name__, "message": str(error)}


def main(seed: int, count: int) -> None:
    if sys.version_info[:2] != (3, 11):
        sys.exit(f"these cases need CPython 3.11, not {sys.version.split()[0]}: set ALLOT_PYTHON to its path")
    warnings.simplefilter("ignore")
    for name, code in written():
        print(json.dumps({"name": name, "code": code, **outcome(code)}))
    for number, text in enumerate((HERE / "templates.txt").read_text("utf-8").splitlines(), 1):
        case = {"name": f"templates.txt:{number}", "code": text, "template": True}
        print(json.dumps({**case, **outcome(f"f'''{text}'''")}))
    generator = Generator(seed)
    for number in range(count):
        code = generator.case()
        print(json.dumps({"name": f"seed {seed}, case {number}", "code": code, "generated": True, **outcome(code)}))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
