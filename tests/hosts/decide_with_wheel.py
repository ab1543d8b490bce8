"""Stands in for `allot decide --no-random --jobs - RULES...`, so that checks of the command can run the wheel."""

import argparse
import json
import sys

import allot

parser = argparse.ArgumentParser()
parser.add_argument("verb", choices=["decide"])
parser.add_argument("--no-random", action="store_true")
parser.add_argument("--jobs", choices=["-"], required=True)
parser.add_argument("rules", nargs="+")
options = parser.parse_intermixed_args()
try:
    rules = allot.load(options.rules)
except allot.LoadError as error:
    parser.exit(2, f"{error}\n")
for line in filter(str.strip, sys.stdin):
    print(json.dumps(rules.decide(json.loads(line), random=not options.no_random)))
