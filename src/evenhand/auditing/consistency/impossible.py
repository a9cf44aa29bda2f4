"""Values that a p-value, a statistic or a measure of fit cannot take. A possible value is not thereby checked."""

import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.relations import Verdict, within
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.findings import Status
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_SQUARE = r"R[- ]?(?:²|\^?2|(?i:squared?))"
_ADJUSTED = rf"(?i:adj(?:usted|\.)?)[ _]?(?:{_SQUARE}|R)|{_SQUARE}[ _]?\(?(?i:adj(?:usted|\.)?)\)?"
#: Each measure's name, and its limits.
_FIT = {
    rf"{_ADJUSTED}|(?:(?i:pseudo)[- ]?)?{_SQUARE}": (-math.inf, 1.0),
    r"CFI|AUC|AUROC|ICC|(?i:cronbach[’']?s? (?:α|alpha))": (-1.0, 1.0),
    r"RMSEA|SRMR|RMSE|MAE|SD": (0.0, math.inf),
}
_IN_PROSE = {
    pattern(rf"(?<![\w/Δ])(?<! in )(?:{name})~(?:=|of|was)~(?P<value>#)"): limits for name, limits in _FIT.items()
}
_BOTH = pattern(rf"(?<![\w.] ){_SQUARE}~=~(?P<plain>#)[,;( ]{{1,3}}(?:{_ADJUSTED})~=~(?P<adjusted>#)")
_OF_PEOPLE = pattern(r"(?P<value>#) of (?:the |all |our )?(?:respondents|participants|patients|subjects|households)\b")
#: These letters have other uses, so only in a bracket of results and just above one are they a doubt.
_COEFFICIENT = pattern(r"(?i:correlat|reliab|consisten)[^#()]{0,120}\((?:r|α|ω)~=~(?P<value>#)")
_SCORES = r"(?i:accuracy|acc\.|precision|recall|sensitivity|specificity|F1(?:[- ]score)?|AUC|AUROC|prevalence)"
_SCORE_IN_PROSE = pattern(rf"\b{_SCORES}~(?:=|of|was)~(?P<value>#)(?! (?:of|relative|higher|more)\b)")
_BOUNDED = re.compile(rf"(?:{_SCORES}|{_ADJUSTED}|{_SQUARE})(?: ?\(%\))?")
_KIND = "a measure of fit that cannot be"


def impossible_parts(s: Statement) -> list[Verdict]:
    verdicts = []
    # A whole number after "p =" is more likely a count of parameters.
    if s.p and s.p.digits and not s.p.percent and (s.test or s.error or s.low or s.table or s.p.value <= 0):
        verdict = within(s.p, "a p-value that cannot be", math.ulp(0) if s.p.bound == "<" else 0, 1)
        if s.p.value == 0 and s.p.bound == "<":
            verdict = verdict._replace(
                allowed=lambda cut: [], note="No p-value is below zero. It was probably rounded."
            )
        verdicts.append(verdict)
    # Brackets that nothing else explains may hold a test statistic or a change.
    is_unexplained = s.bracketed and not (s.test or s.p)
    if s.error and (not is_unexplained or "standard error" in s.words.lower()):
        failure: Status = "doubtful" if is_unexplained else "differing"
        verdicts.append(within(s.error, "a standard error below zero", 0, math.inf)._replace(failure=failure))
    # A change in χ² has the sign of the order in which its models were compared.
    is_change = s.test and re.search("[Δ∆]", s.sentence.between(s.test.value.start - 20, s.test.value.start))
    if s.test and s.test.df and s.test.name in ("r", "F", "χ²") and not is_change:
        limits = (-1, 1) if s.test.name == "r" else (0, math.inf)
        verdicts.append(within(s.test.value, f"a value of {s.test.name} that cannot be", *limits))
    if s.estimate and s.estimate.digits and not s.estimate.percent and not s.test:
        if s.measure == "partial eta" or (s.measure == "r" and (s.p or s.low)):
            verdicts.append(within(s.estimate, "an effect size that cannot be", -1, 1))
        elif s.measure == "ratio" and s.low and s.low.value > 0:
            verdicts.append(within(s.estimate, "a ratio below zero", 0, math.inf))
    return [verdict._replace(scope=s.scope) for verdict in verdicts if not verdict.holds()]


def impossible_in_prose(sentence: Sentence) -> Iterator[Verdict]:
    for named, limits in _IN_PROSE.items():
        for match in named.finditer(sentence.shape):
            yield from _outside(sentence.slots[match.start("value")], limits)
    for share in (sentence.slots[match.start("value")] for match in _OF_PEOPLE.finditer(sentence.shape)):
        if share.percent and share.value > 100:
            yield within(share, "a share of people that cannot be", 0, 100)._replace(failure="doubtful")
    for number in (sentence.slots[match.start("value")] for match in _COEFFICIENT.finditer(sentence.shape)):
        yield from (verdict._replace(failure="doubtful") for verdict in _outside(number, (-1.0, 1.0)))
    for score in (sentence.slots[match.start("value")] for match in _SCORE_IN_PROSE.finditer(sentence.shape)):
        if score.percent and score.value > 100:
            yield within(score, _KIND, 0, 100)._replace(failure="doubtful")
    for match in _BOTH.finditer(sentence.shape):
        yield _adjusted(sentence.slots[match.start("adjusted")], sentence.slots[match.start("plain")])


def impossible_in_table(grid: Grid) -> Iterator[Verdict]:
    """A measure of fit may head a row or a column."""
    by_row = {line: [(_label(line.entries[0]), entry) for entry in line.values.values()] for line in grid.lines}
    columns: dict[int, list[tuple[str, Entry]]] = {}
    for label, entry in (pair for pairs in by_row.values() for pair in pairs):
        columns.setdefault(entry.column, []).append((label, entry))
    rows = [[(_label(e.heads[-1]), e) for e in line.values.values() if e.heads] for line in grid.lines]
    for labelled in (*columns.values(), *rows):
        plain = None
        for label, entry in labelled:
            number = entry.numbers[0]
            limits = next((limits for name, limits in _FIT.items() if re.fullmatch(name, label)), None)
            verdicts = list(_outside(number, limits)) if limits else []
            if re.fullmatch(_ADJUSTED, label) and plain:
                verdicts.append(_adjusted(number, plain))
            plain = number if re.fullmatch(_SQUARE, label) else None
            yield from (verdict._replace(scope=(grid.table, label)) for verdict in verdicts)
    for labelled in (*by_row.values(), *_by_column(grid)):
        yield from _above_the_rest([entry.numbers[0] for label, entry in labelled if _BOUNDED.fullmatch(label)])


def _by_column(grid: Grid) -> Iterator[list[tuple[str, Entry]]]:
    for column in grid.heads:
        entries = (line.values[column] for line in grid.main_lines if column in line.values)
        yield [(_label(entry.heads[-1]), entry) for entry in entries if entry.heads]


def _above_the_rest(scores: list[Printed]) -> Iterator[Verdict]:
    """The other scores of a row or a column show whether they are out of 1 or out of 100."""
    if len(scores) < 2 or not all(score.digits for score in scores):
        return
    *_, second, highest = sorted(scores, key=lambda score: score.value)
    limit = 1 if second.value <= 1 and highest.value < 10 and not highest.percent else 100
    if second.value <= limit < highest.value:
        yield within(highest, _KIND, 0, limit)._replace(failure="doubtful")


def _label(entry: Entry) -> str:
    return entry.text[:40].strip()


def _outside(number: Printed, limits: Range) -> Iterator[Verdict]:
    # Some fields give these measures as percentages, with or without the sign.
    verdict = within(number, _KIND, *limits)
    if verdict.holds() or number.percent or not number.digits:
        return
    if number.value < 2:
        yield verdict
    elif number.value < 10 and number.digits > 1:
        yield verdict._replace(failure="doubtful")


def _adjusted(adjusted: Printed, plain: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return [(-math.inf, plain.range(cut)[1])]

    return Verdict("an adjusted R² above its R²", adjusted, (plain,), allowed)
