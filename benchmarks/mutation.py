"""Mutate the numbers of our paper and of a plain pandas manuscript, in each format, and count what the audit catches.

The edits are made in the text read from each file. A catch is an alarm on the edited sentence or row.
An argument limits the run to that many mutations of each document, drawn with a fixed seed.
"""

import functools
import multiprocessing
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT

from evenhand.auditing.copies.comparing import Comparer
from evenhand.auditing.copies.running import run_source
from evenhand.auditing.reading.documents import read_document
from evenhand.reporting import quarto
from support.mutations import alarms, apply, is_caught, mutations


def caught(text, mutation):
    return is_caught(mutation, comparer.check(apply(text, mutation)))


failed = False
with tempfile.TemporaryDirectory() as scratch:
    plain = Path(shutil.copy(ROOT / "tests/fixtures/manuscripts/pandas.qmd", scratch))
    for source, outputs in ((plain, plain.parent), (ROOT / "paper.qmd", ROOT / "_output")):
        quarto.run([source.name], source.parent)
        comparer = Comparer(run_source(source))
        for suffix in quarto.FORMATS:
            text = read_document(outputs / f"{source.stem}.{suffix}", math=True)
            false_alarms, possible = alarms(comparer.check(text)), list(mutations(text))
            planned = random.Random(1).sample(possible, min(len(possible), int([*sys.argv, 10**9][1])))
            with multiprocessing.get_context("fork").Pool() as pool:
                verdicts = pool.map(functools.partial(caught, text), planned)
            missed = [mutation for mutation, verdict in zip(planned, verdicts, strict=True) if not verdict]
            made, lost = (Counter(mutation.kind for mutation in some) for some in (planned, missed))
            tallies = ", ".join(f"{kind} {made[kind] - lost[kind]}/{made[kind]}" for kind in sorted(made))
            print(
                f"{source.stem}.{suffix}: {len(false_alarms)} false alarms; of {len(possible)}, caught {tallies}",
                flush=True,
            )
            for mutation in missed:
                print("  ", mutation, repr(text[mutation.edits[0][0] - 40 : mutation.edits[0][0] + 30]))
            failed |= bool(missed or false_alarms)
sys.exit(failed)
