"""A document's numbers against each other."""

import math
from collections.abc import Iterator, Sequence

from evenhand.auditing.findings import Finding, Status
from evenhand.auditing.printed.arithmetic import arithmetic_verdicts
from evenhand.auditing.printed.inference import ONE_SIDED, statement_verdicts
from evenhand.auditing.printed.numbers import Printed, Sentence, read_sentences
from evenhand.auditing.printed.relations import Verdict
from evenhand.auditing.printed.statements import Statement, prose_statements
from evenhand.auditing.printed.tables import table_statements

_QUOTED_CHARACTERS = 400


def all_statements(sentences: Sequence[Sentence]) -> list[Statement]:
    """A cell that spells out a test, as prose would, is read as prose."""
    prose = [sentence for sentence in sentences if sentence.numbers and (not sentence.is_row or "=" in sentence.text)]
    found = [s for sentence in prose for s in prose_statements(sentence) if not sentence.is_row or s.test or s.p]
    return [*found, *table_statements(sentences)]


def check_itself(text: str) -> list[Finding]:
    """A finding for each number: what a check says of it, or that none applies."""
    sentences, one_sided = read_sentences(text), bool(ONE_SIDED.search(text))
    statements: dict[int, list[Statement]] = {}
    for statement in all_statements(sentences):
        statements.setdefault(statement.sentence.start, []).append(statement)
    verdicts: dict[int, list[tuple[Verdict, bool]]] = {}
    for sentence in sentences:
        own = statements.get(sentence.start, [])
        for verdict in (
            *(v for s in own for v in statement_verdicts(s, one_sided)),
            *arithmetic_verdicts(sentence, own),
        ):
            for number in (verdict.subject, *verdict.inputs):
                verdicts.setdefault(number.start, []).append((verdict, number is verdict.subject))
    return [finding for sentence in sentences for finding in _findings(sentence, verdicts)]


def finding_for(status: Status, number: Printed, sentence: Sentence, **facts: str | float | None) -> Finding:
    place = number.start - sentence.start
    quoted = " ".join(sentence.text[max(0, place - _QUOTED_CHARACTERS) : place + _QUOTED_CHARACTERS].split())
    span = sentence.start, sentence.start + len(sentence.text)
    return Finding(status, number.bound + number.text.strip(), quoted, number.start, span=span, **facts)  # type: ignore[arg-type]


def _findings(sentence: Sentence, verdicts: dict[int, list[tuple[Verdict, bool]]]) -> Iterator[Finding]:
    for number in sentence.numbers:
        own = [verdict for verdict, is_subject in verdicts.get(number.start, []) if is_subject and not verdict.holds()]
        if own:
            verdict = min(own, key=lambda verdict: verdict.holds(cut=True))
            status: Status = "truncated" if verdict.holds(cut=True) else "differing"
            yield finding_for(status, number, sentence, key=verdict.kind, computed=_allowed(verdict), note=verdict.note)
        elif number.start in verdicts:
            verdict = min((verdict for verdict, _ in verdicts[number.start]), key=Verdict.holds)
            note = verdict.note if verdict.holds() else f"It is part of the check on {verdict.subject.text}."
            yield finding_for(
                "matching" if verdict.holds() else "involved", number, sentence, key=verdict.kind, note=note
            )
        elif not number.is_word:
            yield finding_for("unchecked", number, sentence)


def _allowed(verdict: Verdict) -> str | None:
    ranges = [pair for pair in verdict.allowed(False) if not math.isnan(pair[0])]
    if not ranges:
        return None
    low, high = min(ranges, key=lambda pair: min(abs(end - verdict.subject.value) for end in pair))
    return f"{low:,.6g}" if low == high else f"{low:.4g} to {high:.4g}"
