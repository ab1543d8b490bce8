"""Renders each template with ansible-core and with allot, and lists the differences: compare.py ALLOT

A template that Ansible refuses must be refused too.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template
from ansible.utils.display import Display

REFUSED = "(refused)"


def as_rules(templates):
    """A rule file whose context holds what each template gives. One is on each line, but for its own line breaks."""
    entry = "    c%d: {%% set it %%}<%s>{%% endset %%}{{ it | to_json }}\n"
    return "global:\n  context:\n" + "".join(entry % numbered for numbered in enumerate(templates))


def by_ansible(templates, variables):
    loader = DataLoader()
    templar = Templar(loader, loader.load_from_file(str(variables), trusted_as_template=True))
    for template in templates:
        try:
            # Ansible's `template` module leaves backslashes to Jinja.
            yield templar.template(trust_as_template(f"<{template}>"), escape_backslashes=False)
        except AnsibleError:
            yield REFUSED


def by_allot(allot, templates, variables):
    """All at once, or in halves to find those that are refused."""
    rules = variables.with_name("rules.yml.j2")
    rules.write_text(as_rules(templates))
    done = subprocess.run([allot, "dump", rules, "--vars", variables, "--output-format", "json"], capture_output=True)
    if done.returncode == 0:
        return list(json.loads(done.stdout)["global"]["context"].values())
    if done.returncode != 2:
        sys.exit(done.stderr.decode())
    if len(templates) == 1:
        return [REFUSED]
    half = len(templates) // 2
    return by_allot(allot, templates[:half], variables) + by_allot(allot, templates[half:], variables)


def differences(allot, templates, variables):
    wanted = dict(zip(templates, by_ansible(templates, variables), strict=True))
    taken = [template for template in wanted if wanted[template] != REFUSED]
    batches = [taken[start : start + 100] for start in range(0, len(taken), 100)]
    for batch in batches + [[template] for template in wanted if wanted[template] == REFUSED]:
        for template, got in zip(batch, by_allot(allot, batch, variables), strict=True):
            if got != wanted[template]:
                yield f"{template}: Ansible gives {wanted[template]!r}, and allot {got!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scalars", type=int, default=400, help="how many random words the variables file gets")
    parser.add_argument("allot")
    options = parser.parse_args()
    init_plugin_loader()
    Display().deprecated = Display().warning = lambda *_, **__: None
    words, templates = cases.scalars(options.seed, options.scalars), list(cases.templates())
    reading = [f"{{{{ [v{index}] }}}}{{# {word} #}}" for index, word in enumerate(words)]
    with tempfile.TemporaryDirectory() as folder:
        variables, scalars = Path(folder, "variables.yml"), Path(folder, "scalars.yml")
        variables.write_text(cases.VARIABLES)
        scalars.write_text("".join(f"v{index}: {word}\n" for index, word in enumerate(words)))
        found = [*differences(options.allot, templates, variables), *differences(options.allot, reading, scalars)]
    print(*found, f"{len(found)} of {len(templates) + len(reading)} templates differ", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
