"""Mutate each claim of the paper in turn, in each format's extracted text, and count what the audit catches."""

import functools
import multiprocessing
import tempfile
from collections import Counter

import harness  # noqa: F401

import evenhand
from evenhand.auditing.reading.documents import read_document
from evenhand.auditing.copies.matching import Matcher
from evenhand.reporting import project
from support.mutations import alarms, apply, markdown_paper, mutations
from support.places import SHIPPED_DATA

paper = evenhand.ledger(SHIPPED_DATA)
matcher = Matcher(project.SOURCE.read_text(encoding="utf-8"), paper)


def is_caught(text, mutation):
    return bool(alarms(matcher.check(apply(text, mutation[1]))))


with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("fork").Pool() as pool:
    for document in [*evenhand.report(SHIPPED_DATA, folder), markdown_paper(paper, folder)]:
        text = read_document(document)
        clean = matcher.check(text)
        planned = list(mutations(text, clean))
        verdicts = pool.map(functools.partial(is_caught, text), planned)
        made = Counter(kind for kind, _ in planned)
        missed = [mutation for mutation, caught in zip(planned, verdicts, strict=True) if not caught]
        tallies = ", ".join(
            f"{kind} {count - sum(m[0] == kind for m in missed)}/{count}" for kind, count in made.items()
        )
        print(
            f"{document.suffix}: {len(clean)} claims, {len(alarms(clean))} false alarms; caught {tallies}",
            *missed,
            sep="\n  ",
            flush=True,
        )
