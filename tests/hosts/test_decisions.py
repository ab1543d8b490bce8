"""Replays the cases in tests/decisions through the wheel."""

import runpy
from pathlib import Path

import allot
import pytest

CASES = list(runpy.run_path(Path(__file__).parents[1] / "decisions/cases.py")["cases"]())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['name']} in {case['language']}")
def test_decides_as_written(case, tmp_path):
    paths = [tmp_path / file["name"] for file in case["rules"]]
    for path, file in zip(paths, case["rules"], strict=True):
        path.write_text(file["text"], "utf-8")
    if "refused" in case:
        with pytest.raises(allot.LoadError, match=f"1.yml:{case['refused']['line']}"):
            allot.load(paths)
        return
    rules = allot.load(paths)
    for trial in case["jobs"]:
        decision = rules.decide(trial["job"], random=False)
        wanted = {key: value for key, value in trial["expect"].items() if key != "place"}
        assert {key: decision.get(key) for key in wanted} == wanted
