"""The whole hosted study with a fifth of replies faulty, killed 20 times. Give a folder to keep the SIMULATED data."""

import sys
import tempfile
from pathlib import Path

import harness  # noqa: F401

from support.crashes import collect_under_fire

with tempfile.TemporaryDirectory() as scratch:
    outcome = collect_under_fire(
        Path(sys.argv[1] if sys.argv[1:] else scratch), repetitions=10, kills=20, concurrency=64
    )
faulty = outcome["requests"] - outcome["faults"][None]
print(f"{outcome['ratings']:,} ratings from {outcome['requests']:,} requests, {faulty:,} of them faulty.")
print(f"Replies lost at each kill, with 64 in flight: {outcome['lost']}")
