"""A million slots through batch files, beside a tenth of that. Usage: batches.py [SLOTS]

Every prompt differs, as in a study of many names and scenarios. The results are SIMULATED, and come in reverse order.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from harness import measure

from support.places import command

STUDY = """
title = "Many names"
simulated = true
repetitions = 1
scale = [0, 100]
request = { seed = 1, max_tokens = 20 }
attributes = { gender = ["man", "woman"], age = ["young", "old"] }
tables = { person = { file = "person.csv" }, job = { file = "job.csv" } }
settings.hiring.prompt = "{{ person.id }}, a {{ age }} {{ gender }}, applies for {{ job.id }}. Give a score in JSON."
models = [{ id = "lab/example", backend = "openai" }]
"""
JOBS = 250


def answer(requests, output):
    with output.open("w") as file:
        for number, line in enumerate(reversed(requests.read_text().splitlines())):
            choice = {"message": {"content": json.dumps({"score": number % 101})}, "finish_reason": "stop"}
            response = {"status_code": 200, "body": {"model": "example-1", "choices": [choice]}}
            file.write(json.dumps({"custom_id": json.loads(line)["custom_id"], "response": response}) + "\n")


def timed(*arguments):
    """Processor seconds, which other work on the machine disturbs less than the clock's, and peak megabytes."""
    before = os.times()
    _, memory = measure(command(*arguments))
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, memory


def steps(slots):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "study.toml").write_text(STUDY)
        for name, count in (("person", slots // (4 * JOBS)), ("job", JOBS)):
            (folder / f"{name}.csv").write_text("id\n" + "".join(f"{name} {number}\n" for number in range(count)))
        collect = ("collect", folder / "study.toml", "--out", folder / "data")
        figures = {"export": timed(*collect, "--export", folder / "batch.jsonl")}
        imports = []
        for requests in sorted(folder.glob("batch*.jsonl")):
            answer(requests, requests.with_suffix(".out"))
            imports += ["--import", requests.with_suffix(".out")]
        figures["import and freeze"] = timed(*collect, *imports)
        figures["verify"] = timed("verify", folder / "data")
        assert json.loads((folder / "data/manifest.json").read_text())["counts"]["ratings"] == slots
        return figures


SLOTS = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
small = steps(SLOTS // 10)
for name, (seconds, memory) in steps(SLOTS).items():
    tenth = small[name][0]
    print(f"{name}: {seconds:.0f} s and {memory:.0f} MB at {SLOTS:,} slots, {seconds / tenth:.1f}x a tenth's time.")
