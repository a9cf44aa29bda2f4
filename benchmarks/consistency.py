"""`audit` beside the statcheck package, on generated documents with planted errors, in each format.

statcheck gets each document's plain text, which spares it every difficulty of reading the file.
"""

import bisect
import json
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT
from scipy import stats

import evenhand
from evenhand.auditing.reading.documents import read_document
from evenhand.reporting.quarto import find_quarto

CASES, generator = 600, random.Random(1)


def p_text(p, wrong):
    p = (p * 3 + 0.02 if p < 0.25 else p / 4) if wrong else p
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".")


def case(kind, wrong):
    df, x = generator.randint(8, 200), generator.uniform(0.6, 3.4)
    estimate, n = generator.uniform(0.5, 4) * generator.choice((1, -1)), generator.randint(40, 900)
    error, part, mean = abs(estimate) / x, generator.randint(5, n - 5), generator.uniform(20, 80)
    return {
        "t": f"The groups differed, t({df}) = {x:.2f}, {p_text(2 * stats.t.sf(x, df), wrong)}.",
        "F": f"There was a main effect, F(2, {df}) = {x * x / 2:.2f}, {p_text(stats.f.sf(x * x / 2, 2, df), wrong)}.",
        "chi2": f"The shares differed, χ2(3) = {x * x:.2f}, {p_text(stats.chi2.sf(x * x, 3), wrong)}.",
        "z": f"The contrast gave z = {x:.2f}, {p_text(2 * stats.norm.sf(x), wrong)}.",
        "r": (
            f"The scales were related, r({df}) = {x / (x * x + df) ** 0.5:.2f}, {p_text(2 * stats.t.sf(x, df), wrong)}."
        ),
        "error": (
            f"The slope was b = {estimate:.2f}, SE = {error * (1 + wrong):.2f}, 95% CI "
            f"[{estimate - 1.96 * error:.2f}, {estimate + 1.96 * error:.2f}]."
        ),
        "interval": (
            f"The effect was {estimate + wrong * 3 * error:.2f} (95% CI "
            f"{estimate - 2 * error:.2f} to {estimate + 2 * error:.2f})."
        ),
        "percent": f"In all, {part} of {n} people ({100 * part / n + wrong:.1f}%) agreed.",
        "difference": f"Means were {mean:.2f} versus {mean + x:.2f}, a difference of {x + wrong / 2:.2f}.",
        "product": f"We crossed {df} models × {n} profiles = {df * n + 10 * wrong:,} ratings.",
    }[kind]


def label(number):
    return "Case " + "".join(chr(97 + int(digit)) for digit in f"{number:03d}") + "x"


kinds = ("t", "F", "chi2", "z", "r", "error", "interval", "percent", "difference", "product")
plan = [(kinds[number % len(kinds)], number // len(kinds) % 3 == 0) for number in range(CASES)]
texts = [case(kind, wrong) for kind, wrong in plan]


def tally(name, flagged):
    planted, caught = (
        Counter(kind for i, (kind, wrong) in enumerate(plan) if wrong and i in some) for some in (range(CASES), flagged)
    )
    alarms = sum(not plan[index][1] for index in flagged)
    print(
        f"{name}: {', '.join(f'{kind} {caught[kind]}/{planted[kind]}' for kind in kinds)}; "
        f"{alarms} false alarms in {CASES - planted.total()}",
        flush=True,
    )


peer = [Path(os.environ["TOOLS"]) / "peer/bin/python", ROOT / "benchmarks/statcheck_peer.py"]
theirs = set(
    json.loads(
        subprocess.run(peer, input=json.dumps(texts), capture_output=True, text=True, check=True).stdout.splitlines()[
            -1
        ]
    )
)
tally("statcheck", theirs)
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    body = "\n\n".join(
        f"{label(number)}: {text}".replace(" -", " −").replace("[-", "[−") for number, text in enumerate(texts)
    )
    (folder / "d.md").write_text(body, encoding="utf-8")
    for suffix, target in (("html", "html"), ("docx", "docx"), ("tex", "latex"), ("txt", "plain"), ("typ", "typst")):
        subprocess.run(
            [find_quarto(), "pandoc", "d.md", "-t", target, "-o", f"d.{suffix}", "--columns=50"], cwd=folder, check=True
        )
    typst = '#set page(columns: 2, numbering: "1")\n#set par(justify: true)\n' + (folder / "d.typ").read_text(
        encoding="utf-8"
    )
    (folder / "d.typ").write_text(typst, encoding="utf-8")
    subprocess.run([find_quarto(), "typst", "compile", "d.typ"], cwd=folder, check=True, capture_output=True)
    for suffix in ("pdf", "docx", "html", "md", "tex", "txt"):
        text = read_document(folder / f"d.{suffix}").text
        starts = [match.start() for match in re.finditer(r"Case\s+[a-j]{3}x", text)]
        assert len(starts) == CASES
        reported = evenhand.audit(folder / f"d.{suffix}").having("differing", "doubtful", "truncated")
        ours = {bisect.bisect(starts, finding.position) - 1 for finding in reported}
        tally(suffix, ours)
        print(f"  Planted errors that only statcheck caught: {[texts[i] for i in theirs - ours if plan[i][1]]}")
