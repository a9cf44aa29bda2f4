"""A copy's text against what its source printed."""

import bisect
import itertools
import re
from collections.abc import Iterator

from evenhand.auditing.copies.expected import MIDDLE, Mention, Unit
from evenhand.auditing.copies.pairing import Pairing
from evenhand.auditing.copies.placing import Placement
from evenhand.auditing.copies.recording import Recorder, judge
from evenhand.auditing.copies.running import APPARATUS, CITED, Rendering
from evenhand.auditing.copies.tokens import Token, references_start, sentences, tokenize
from evenhand.auditing.findings import Finding
from evenhand.auditing.reading.html_text import QUOTE, ROW
from evenhand.auditing.reading.images import Figure, look_alike
from evenhand.reporting.ledger import CLOSE, OPEN, Claim

_MARK = re.compile(f"{OPEN}(\\d*){MIDDLE}|{CLOSE}")


class Comparer:
    def __init__(self, rendering: Rendering) -> None:
        self.units = list(_units(rendering))
        self.expected = sum(m.claim.kind in ("number", "word") for unit in self.units for m in unit.results)

    def check(self, text: str, *, excerpt: bool = False) -> list[Finding]:
        tokens = tokenize(text, keep_all=True)
        placement, findings = Placement(self.units, tokens), []
        for unit, start in placement.places:
            record = Recorder(text, own := tokens[start : start + len(unit.tokens)])
            for token, expected, mention in zip(own, unit.tokens, unit.mentions, strict=True):
                judge(record, token, expected, mention.claim if mention else None)
            findings += record.findings
        runs = itertools.groupby(zip(placement.taken, tokens, strict=True), key=lambda pair: pair[0])
        leftover = [sentence for taken, run in runs if not taken for sentence in sentences([t for _, t in run])]
        spans = {
            unit: (tokens[start].start, tokens[start + len(unit.tokens) - 1].end)
            for unit, start in placement.places[::-1]
        }
        findings += Pairing(text, self.units, spans, leftover, references_start(text)).findings(excerpt)
        return sorted(findings, key=lambda finding: finding.position or 0)


def compare_figures(drawn: list[Figure], shown: list[Figure] | None, *, excerpt: bool) -> Iterator[Finding]:
    """Each figure of the source must be in the copy, in order. Other images, such as a journal's logo, may be too."""
    start = 0
    for figure in (figure for figure in drawn if figure.content):
        if shown is None:
            yield Finding(
                "unchecked", "figure", figure.name, key="figure", note="Only Word and HTML figures are compared."
            )
            continue
        match = next((i for i in range(start, len(shown)) if look_alike(figure.content, shown[i].content)), None)
        start = start if match is None else match + 1
        is_missing = len([each for each in shown if each.content]) < len(drawn)
        status = (
            "matching" if match is not None else "differing" if not is_missing else "absent" if excerpt else "dropped"
        )
        note = None if match is not None else "No image at this place is the one that the source draws now."
        yield Finding(status, "figure", figure.name, key="figure", note=note)  # type: ignore[arg-type]


def _units(rendering: Rendering) -> Iterator[Unit]:
    marks: list[int | None] = [None]
    numbers = itertools.count()
    for line in rendering.text.split("\n"):
        is_row, is_quoted = ROW in line, QUOTE in line
        text, starts, owners = "", [], []
        for index, piece in enumerate(_MARK.split(line.replace(ROW, "").replace(QUOTE, ""))):
            if index % 2 == 0:
                starts.append(len(text))
                owners.append(marks[-1])
                text += piece
            elif piece is not None:
                marks.append(int(piece) if piece else None)
            elif len(marks) > 1:
                marks.pop()

        def mention(
            token: Token,
            owners: list[int | None] = owners,
            starts: list[int] = starts,
            text: str = text,
            is_quoted: bool = is_quoted,
        ) -> Mention | None:
            spanned = owners[bisect.bisect_right(starts, token.start) - 1 : bisect.bisect_right(starts, token.end - 1)]
            owner = max((mark for mark in spanned if mark is not None), default=CITED if is_quoted else None)
            claim = _claim(token, text[token.start : token.end], owner, rendering.expressions)
            return Mention(next(numbers), claim) if claim else None

        tokens = tokenize(text, keep_all=True)
        for part in [tokens] if is_row and tokens else sentences(tokens):
            yield Unit(text, part, list(map(mention, part)), is_row, is_quoted=False)


def _claim(token: Token, printed: str, owner: int | None, expressions: list[str]) -> Claim | None:
    if owner is None or (token.kind == "word" and not (owner > APPARATUS and re.search(r"\d", printed))):
        return None
    if owner == APPARATUS or (owner == CITED and (token.kind != "number" or token.weak)):
        return Claim("", printed, printed, "", "label")
    value = token.value / (100 if token.percent else 1) if token.kind == "number" else printed
    kind = "cited" if owner == CITED else "number" if token.kind == "number" else "word"
    return Claim(expressions[owner], value, printed, "", kind)  # type: ignore[arg-type]
