"""Makes a job history like a large site's: python history.py FILE [ROWS]"""

import random
import sys
from datetime import UTC, datetime

import generate

GIB = 2**30
KINDS = 50_000
HEADER = "tool,submitted,input_bytes,peak_mem_bytes,requested_mem_bytes,runtime_seconds,cores,cpu_seconds,state\n"


def write(path, rows):
    """A few tools run most of the jobs, and every other one needs more for a larger input. Times are out of order."""
    chance = random.Random(1)
    tools = list(generate.tool_ids(generate.USUAL_TOOLS))
    kinds = []
    for rank in chance.choices(range(len(tools)), [1 / (rank + 1) for rank in range(len(tools))], k=KINDS):
        size, seconds = chance.lognormvariate(0, 1), chance.randint(5, 5000)
        peak = min(64, (1 + rank % 7 + rank % 2 * size) * chance.lognormvariate(0, 0.2))
        rest = f",{peak * GIB:.0f},{64 * GIB},{seconds},4,{seconds * (1 + rank % 4) * 0.9:.2f},ok\n"
        kinds.append((f"{tools[rank]}/1.{chance.randrange(3)},", int(size * GIB), rest))
    with open(path, "w") as file:
        file.write(HEADER)
        for start in range(0, rows, 100):
            moment = datetime.fromtimestamp(1_750_000_000 + 3 * start + chance.randrange(3600), UTC)
            time = moment.strftime("%Y-%m-%dT%H:%M:%S")
            jobs = chance.choices(kinds, k=min(100, rows - start))
            file.write("".join(f"{tool}{time},{size + start}{rest}" for tool, size, rest in jobs))


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10_000_000)
