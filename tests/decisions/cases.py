"""Prints the decision cases as JSON, with both languages written out; or checks them against TPV.

`--oracle tests/tpv/oracle.py` needs a Python that has TPV 3.3.0.
"""

import argparse
import json
import re
import runpy
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Mapping = dict[str, Any]


def written_in(language: str, text: str) -> str:
    text = re.sub("«(.*?)¦(.*?)»", r"\2" if language == "rhai" else r"\1", text, flags=re.DOTALL)
    if language != "rhai":
        return text
    return (text if "global: {" in text else text + "global: {}\n").replace("global: {", "global: {language: rhai, ")


def cases() -> Iterator[Mapping]:
    for path in sorted(Path(__file__).parent.glob("*.yml")):
        for case in yaml.safe_load(path.read_text("utf-8")):
            for language in ["python", "rhai"] if case.get("both") else ["python"]:
                files = [
                    {"name": f"{n}.yml", "text": written_in(language, text)} for n, text in enumerate(case["rules"], 1)
                ]
                jobs = [job | {"expect": {"status": "ok"} | job["expect"]} for job in case.get("jobs", [])]
                yield case | {"language": language, "rules": files, "jobs": jobs}


def disagreements(oracle: Mapping, case: Mapping) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for file in case["rules"]:
            Path(folder, file["name"]).write_text(file["text"], "utf-8")
        try:
            mapper = oracle["load"]([f"{folder}/{file['name']}" for file in case["rules"]])
        except Exception as error:
            if "refused" not in case:
                yield f"TPV does not load it: {error}"
            return
    if "refused" in case:
        yield "TPV loads it"
    for job in case["jobs"]:
        decision = json.loads(json.dumps(oracle["decide"](mapper, job["job"]), default=str))
        for key, wanted in job["expect"].items():
            if key not in ("place", "answer") and decision.get(key) != wanted:
                yield f"{job['job']}: {key} is not {wanted!r} in {decision}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oracle")
    options = parser.parse_args()
    if options.oracle is None:
        json.dump(list(cases()), sys.stdout)
        return
    oracle = runpy.run_path(options.oracle)
    oracle["stand_in_for_the_server"]()
    checked = [case for case in cases() if case["language"] == "python" and case.get("tpv", True)]
    problems = [f"{case['name']}: {problem}" for case in checked for problem in disagreements(oracle, case)]
    print(*problems, f"{len(checked)} cases, {len(problems)} disagreements", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
