"""Reword our paper and a plain pandas manuscript, in each format, then mutate a number and see if the audit notices.

    python benchmarks/mutation.py [MOST] [SOURCE.qmd ...]

The edits are made in the text read from each file. A catch is an alarm on the edited sentence or row, which had none
before. MOST limits the run to that many mutations of each document, drawn with a fixed seed.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT

from evenhand.auditing.aligning.aligner import Aligner
from evenhand.auditing.expected.running import run_source
from evenhand.auditing.expected.source import source_names, source_units
from evenhand.auditing.reading.documents import read_document
from evenhand.reporting import quarto
from support.mutations import alarms, apply, is_caught, mutations, reworded, rewritten

MOST = int(sys.argv[1]) if sys.argv[1:] else 200


def measure(aligner, path):
    """Prints the counts for one copy, and returns whether all was well."""
    copy = reworded(read_document(path), random.Random(1))
    clean, possible = aligner.check(copy), list(mutations(copy))
    planned = random.Random(1).sample(possible, min(len(possible), MOST))
    missed = [
        mutation
        for mutation in planned
        if is_caught(mutation, clean)
        or not is_caught(mutation, aligner.check(rewritten(copy, apply(copy.text, mutation))))
    ]
    made, lost = (Counter(mutation.kind for mutation in some) for some in (planned, missed))
    tallies = ", ".join(f"{kind} {made[kind] - lost[kind]}/{made[kind]}" for kind in sorted(made))
    changed = sum(finding.status == "reworded" for finding in clean)
    print(f"{path.name}: {changed} reworded, {len(alarms(clean))} false alarms; of {len(possible)}, caught {tallies}")
    for finding in alarms(clean):
        print("   false alarm:", finding.status, finding.printed, finding.note, finding.sentence)
    for mutation in missed:
        print("  ", mutation, repr(copy.text[max(0, mutation.edits[0][0] - 60) : mutation.edits[0][0] + 40]))
    sys.stdout.flush()
    return not missed and not alarms(clean)


passed = []
with tempfile.TemporaryDirectory() as scratch:
    plain = Path(shutil.copy(ROOT / "tests/fixtures/manuscripts/pandas.qmd", scratch))
    for source in [Path(name).resolve() for name in sys.argv[2:]] or [plain, ROOT / "paper.qmd"]:
        quarto.run([source.name], source.parent)
        rendering = run_source(source)
        units = source_units(rendering)
        aligner = Aligner(units, source_names(rendering, units))
        outputs = source.parent / "_output" if (source.parent / "_quarto.yml").exists() else source.parent
        passed += [measure(aligner, outputs / f"{source.stem}.{suffix}") for suffix in quarto.FORMATS]
sys.exit(not all(passed))
