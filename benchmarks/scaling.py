"""Resuming and verifying at ten times the study's size, beside the study itself."""

import tempfile
from pathlib import Path

from harness import measure, server_process

from support.places import command
from support.studies import hosted, write_study

times = {}
for repetitions in (10, 100):
    with tempfile.TemporaryDirectory() as scratch, server_process(0) as url:
        folder = Path(scratch)
        collect = command(
            "collect", write_study(folder, hosted(repetitions)), "--out", folder / "data", "--base-url", url
        )
        measure(collect)
        times[repetitions] = measure(collect), measure(command("verify", folder / "data"))
for name, (small, _), (large, memory) in zip(("resume", "verify"), times[10], times[100], strict=True):
    print(
        f"{name}: {small:.1f} s at 17,280 ratings, {large:.1f} s and {memory:.0f} MB at 172,800, {large / small:.1f}x."
    )
