"""Collection beside inspect-ai, with 250 ms replies and 64 connections: at most 256 requests a second."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, measure, server_process

from support.places import command
from support.studies import hosted, records, write_study

PEER_REQUESTS = 1_728

with tempfile.TemporaryDirectory() as scratch, server_process(0.25) as url:
    folder = Path(scratch)
    arguments = ("--out", folder / "data", "--base-url", url, "--concurrency", 64)
    elapsed, memory = measure(command("collect", write_study(folder, hosted()), *arguments))
    prompts = [record["request"]["messages"][0]["content"] for record in records(folder / "data")]
    (folder / "prompts.json").write_text(json.dumps(prompts[:PEER_REQUESTS]))
    peer = [
        Path(os.environ["TOOLS"]) / "peer/bin/python",
        ROOT / "benchmarks/inspect_peer.py",
        url,
        folder / "prompts.json",
    ]
    peer_rate = float(subprocess.run(peer, stdout=subprocess.PIPE, check=True, cwd=folder).stdout.split()[-1])
rate = len(prompts) / elapsed
print(f"evenhand, whole command with freezing: {rate:.0f} a second, {rate / 256:.1%} of the limit, in {memory:.0f} MB.")
print(f"inspect-ai, eval alone: {peer_rate:.0f} a second. Ratio {rate / peer_rate:.1f}x.")
