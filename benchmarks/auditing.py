"""`audit` of the automatic report beside the first release's, each on its own report of that release's ratings."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, measure

from support.places import command

FIRST_RELEASE = "bf19ccc"

with tempfile.TemporaryDirectory() as scratch:
    folder, seconds = Path(scratch), {}
    source, data = folder / "source", folder / "source/data/open-models"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", FIRST_RELEASE], cwd=source, check=True)
    install = ["pip", "install", "--quiet", "--no-deps", "--target", folder / "first", source, "pdfminer.six"]
    subprocess.run([sys.executable, "-m", *install], check=True)
    for name, variables in (("first release", {"PYTHONPATH": str(folder / "first")}), ("now", {})):
        options = {"cwd": folder, "env": os.environ | variables}
        measure(command("report", data, "--out", name, "--to", "html"), **options)
        audit = command("audit", f"{name}/paper.html", "--data", data)
        seconds[name] = statistics.median(measure(audit, **options)[0] for _ in range(5))
        print(f"{name}: {seconds[name]:.2f} s, {seconds['first release'] / seconds[name]:.1f}x as fast", flush=True)
