"""`audit` with no data on real papers, and beside statcheck on errors planted in those set aside.

    python benchmarks/real_papers.py FOLDER [PART...]

FOLDER holds a copy of each repository of papers/sources.csv, as FOLDER/OWNER/NAME. Every alarm is printed, since only
a reader can say whether it is true. An error is caught if the changed number is in an alarm that the paper lacked.
"""

import csv
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness import ROOT
from planting import plain_text, planted

import evenhand
from evenhand.auditing.consistency.checking import check_itself
from evenhand.auditing.reading.documents import read_document
from evenhand.auditing.reports import headline


def rows(name):
    with (ROOT / "benchmarks/papers" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def outcome(path, clean, text, error, repository):
    """The status of the new alarm that the changed number is part of."""
    with planted(path, repository, error) as copy:
        document = read_document(copy)
    findings, edited = check_itself(document)[0], document.text
    if edited == text:
        return "not read"
    at = next(index for index, (old, new) in enumerate(zip(text + "\0", edited + "\1", strict=False)) if old != new)
    before = {(finding.position, finding.status) for finding in clean.findings}
    new = [finding for finding in findings if (finding.position, finding.status) not in before]
    own = (f for f in new if f.position <= at <= f.position + len(f.printed))
    if any(finding.status in ("differing", "doubtful", "involved") for finding in own):
        return next((status for status in ("differing", "doubtful") if any(f.status == status for f in new)), "missed")
    return "missed"


def statcheck(texts):
    """How many errors it finds in each text."""
    peer = [Path(os.environ["TOOLS"]) / "peer/bin/python", ROOT / "benchmarks/statcheck_peer.py"]
    done = subprocess.run(peer, input=json.dumps(texts), capture_output=True, text=True, check=True)
    return Counter(json.loads(done.stdout.splitlines()[-1]))


folder = Path(sys.argv[1])
parts = sys.argv[2:] or dict.fromkeys(row["part"] for row in rows("sources.csv"))
for part in parts:
    totals, caught, texts, pairs = Counter(), Counter(), [], []
    for source in (row for row in rows("sources.csv") if row["part"] == part):
        repository = folder / source["repository"]
        path = repository / source["path"]
        audit = evenhand.audit(path)
        totals += Counter(audit.counts) + Counter(papers=1, numbers=audit.expected, checked=audit.found)
        totals["papers with nothing checked"] += not audit.found
        print(
            f"{source['repository']} {path.name}: {audit.found} of {audit.expected} checked, {len(audit.unread)} unread"
        )
        for finding in audit.having("differing", "doubtful"):
            print(f"    {headline(finding)}\n        {finding.sentence[:300]}")
        errors = [
            row
            for row in rows("planted.csv")
            if row["repository"] == source["repository"] and row["path"] == source["path"]
        ]
        if errors:
            text, unedited = read_document(path).text, len(texts)
            texts.append(plain_text(path))
            for error in errors:
                caught[result := outcome(path, audit, text, error, repository)] += 1
                print(f"  planted {error['old']} to {error['new']} ({error['kind']}): {result}", flush=True)
                pairs.append((unedited, len(texts)))
                texts.append(plain_text(path, error))
    print(f"{part}: {dict(totals)}")
    if pairs:
        print(f"{len(pairs)} planted errors: {dict(caught)}", flush=True)
        found = statcheck(texts)
        alarms = sum(found[index] for index in {unedited for unedited, _ in pairs})
        by_peer = sum(found[edited] > found[unedited] for unedited, edited in pairs)
        print(f"statcheck caught {by_peer}, with {alarms} alarms before")
