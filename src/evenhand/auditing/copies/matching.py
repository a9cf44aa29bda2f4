"""A document's text against the manuscript's expected text."""

import itertools

from evenhand.auditing.copies.expected import Unit, expected_units
from evenhand.auditing.copies.placing import Placement
from evenhand.auditing.copies.recording import Recorder
from evenhand.auditing.copies.rewording import Tracer
from evenhand.auditing.copies.tokens import Token, references_start, sentences, tokenize
from evenhand.auditing.findings import Finding
from evenhand.reporting.ledger import Paper


class Matcher:
    def __init__(self, source: str, paper: Paper) -> None:
        self.units = expected_units(source, paper)
        self.expected = sum(len(unit.results) for unit in self.units if not unit.is_quoted)
        self._tracer = Tracer(self.units, paper.names)

    def check(self, text: str) -> list[Finding]:
        tokens = tokenize(text)
        placement = Placement(self.units, tokens)
        placed = {unit for unit, _ in placement.places}
        findings: list[Finding] = []
        for unit, start in placement.places:
            if not unit.is_quoted:
                findings += _compare(unit, tokens[start : start + len(unit.tokens)], text)
        traced, references = set(), references_start(text)
        for taken, run in itertools.groupby(zip(placement.taken, tokens, strict=True), key=lambda pair: pair[0]):
            for sentence in () if taken else sentences([token for _, token in run]):
                # The titles of cited works make claims of their own.
                if sentence[0].start < references or any(t.kind == "number" and not t.weak for t in sentence):
                    record = Recorder(text, sentence)
                    traced.add(self._tracer.trace(sentence, placed, record))
                    findings += record.findings
        findings.sort(key=lambda finding: finding.position or 0)
        return findings + [_absent(unit) for unit in self.units if unit.results and unit not in placed | traced]


def _compare(unit: Unit, tokens: list[Token], text: str) -> list[Finding]:
    """The words are the manuscript's, so each result is at a known place."""
    record = Recorder(text, tokens)
    for mention, positions in unit.results.items():
        if mention.claim.kind == "number":
            record.compare(tokens[positions[0]], mention.claim, unit.tokens[positions[0]])
        else:
            same = all(tokens[position].key == unit.tokens[position].key for position in positions)
            record.add("matching" if same else "differing", [tokens[position] for position in positions], mention.claim)
    for token, expected, owner in zip(tokens, unit.tokens, unit.mentions, strict=True):
        if owner is None and token.kind == "number" and not token.weak:
            # It was typed into the manuscript, so no code stands behind it.
            record.add("untraced", [token])
        elif token.key != expected.key and unit.results and owner not in unit.results:
            record.add("differing", [token], computed=unit.text[expected.start : expected.end])
    return record.findings


def _absent(unit: Unit) -> Finding:
    return Finding("absent", "", unit.text[unit.tokens[0].start : unit.tokens[-1].end])
