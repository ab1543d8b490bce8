"""Loads `allot serve --http` with wrk, on the same cores."""

import re
import subprocess

import measure

SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for job in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("POST", nil, nil, job) end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"""


def load(command, jobs, folder, seconds):
    """Yields, for each of three rounds, the requests a second, the 99th percentile and the server's peak MiB."""
    (folder / "post.lua").write_text(SCRIPT)
    with subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        url = f"{server.stdout.readline().decode().strip()}/v1/decide"
        wrk = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--latency", "-s", folder / "post.lua", url, "--", jobs]
        try:
            for _ in range(3):
                report = measure.run(wrk, stdout=subprocess.PIPE).stdout
                assert "Non-2xx" not in report and "Socket errors" not in report, report
                rate, slow = (re.search(rf"{label}\s+(\S+)", report)[1] for label in ("Requests/sec:", " 99%"))
                yield float(rate), slow, measure.peak_mib(server)
        finally:
            server.terminate()
