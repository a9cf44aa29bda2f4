"""What the benchmarks share. Their data are SIMULATED, by the tools in tests/support."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
os.environ["OPENROUTER_API_KEY"] = "a-key-for-the-loopback-server"

# Linux counts a forked child's memory from its parent's, so commands start from this small process.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def seconds(work, runs=1):
    """The median time of a call."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(command, **options):
    """The seconds and peak megabytes of a command."""
    result = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True, **options
    )
    if result.returncode:
        sys.exit(result.stderr[-3000:])
    return tuple(map(float, result.stdout.split()))


@contextlib.contextmanager
def server_process(delay):
    """The test server in a process of its own. Yields its address."""
    command = [sys.executable, ROOT / "tests/support/server.py", str(delay)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
