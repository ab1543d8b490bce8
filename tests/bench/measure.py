"""Times whole processes, and reads their peak memory from Linux's /proc."""

import re
import subprocess
import sys
import threading
import time
from pathlib import Path


def run(command, stdin="/dev/null", statuses=(0,), stdout=subprocess.DEVNULL):
    with open(stdin, "rb") as source:
        done = subprocess.run(command, stdin=source, stdout=stdout, stderr=subprocess.PIPE, text=True)
    if done.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} gave status {done.returncode}:\n{done.stderr}")
    return done


def seconds(command, tries, **options):
    """The shortest of several runs, which is the one least disturbed."""

    def once():
        started = time.perf_counter()
        run(command, **options)
        return time.perf_counter() - started

    return min(once() for _ in range(tries))


def peak_mib(process):
    """The count that the kernel gives at exit would include this process's own memory, from before the fork."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def peaks_while_deciding(command, lines, counts):
    """Feeds `lines` to a stream of decisions, and gives its peak MiB once each of `counts` has been answered."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:

        def feed():
            process.stdin.writelines(lines)
            process.stdin.flush()

        feeder = threading.Thread(target=feed)
        feeder.start()
        answered, peaks = 0, []
        for count in counts:
            while answered < count:
                answered += (process.stdout.read1(1 << 20) or sys.exit("the command stopped early")).count(b"\n")
            peaks.append(peak_mib(process))
        feeder.join()
    return peaks


def seconds_and_peak(command, statuses):
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_mib(process))
            time.sleep(0.01)
    if process.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} gave status {process.returncode}")
    return time.perf_counter() - started, peak
