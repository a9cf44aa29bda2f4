"""The paper's set of estimates beside a fixest loop, from a data frame in memory to tidy tables."""

import functools
import math
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, measure, seconds

import evenhand as eh
from support.panels import PAPER_COLUMNS, paper_panel
from support.places import HOSTED_STUDY, command


def paper_estimates(frame):
    ratings = eh.prepare(frame, **PAPER_COLUMNS)
    return [
        verb(ratings) for verb in (eh.leave_one_out, eh.model_effects, eh.amce, eh.later_repetitions, eh.group_means)
    ]


for models, repetitions in ((18, 10), (180, 100)):
    frame = paper_panel(models=models, repetitions=repetitions, awkward=False)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "simulated.csv"
        frame.to_csv(table, index=False)
        output = subprocess.run(
            ["Rscript", ROOT / "benchmarks/estimation.R", table], capture_output=True, check=True
        ).stdout
        r_seconds, *r_errors = map(float, output.split())
        for ours, theirs in zip(paper_estimates(frame), r_errors, strict=False):
            assert math.isclose(ours["std_error"][0], theirs, abs_tol=1e-8)
        own = seconds(functools.partial(paper_estimates, frame), runs=7)
        eh.crosscheck(frame.head(640), **PAPER_COLUMNS)
        check = seconds(functools.partial(eh.crosscheck, frame, **PAPER_COLUMNS))
        whole, memory = measure(command("analyze", table, "--study", HOSTED_STUDY, "--out", Path(folder) / "out"))
    print(
        f"{len(frame):,} rows: fixest {r_seconds:.1f} s, evenhand {own * 1000:.0f} ms, {r_seconds / own:.0f}x. "
        f"Cross-check {check:.1f} s. Whole analyze {whole:.0f} s in {memory:,.0f} MB."
    )
