"""Stars against the p-value that an estimate's other numbers give."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.auditing.consistency import distributions
from evenhand.auditing.consistency.distributions import FEW_DF, USUAL_DF, Tail
from evenhand.auditing.consistency.p_values import interval_tail
from evenhand.auditing.consistency.relations import Reading, Verdict, anything
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.consistency.wording import ADJUSTED, RESAMPLED
from evenhand.auditing.numbers import Printed, Range, count_stars

_MARKS = r"[*∗⁎](?: ?[*∗⁎]){0,3}"
_LEVEL = r"0?[.,]\d+|\d+(?:\.\d)?(?= ?(?:%|per ?cent))"
_BEFORE = re.compile(
    rf"(?<![*∗⁎\d)])({_MARKS})[’']? ?[:=]? ?(?:(?:denotes|indicates) )?"
    rf"(?:[pP](?:-value)? ?[<≤]=?|(?i:significan\w+ at(?: the)?)(?: p ?<)?|<|(?=0?\.(?:0*1|0+5|10)\b)) ?({_LEVEL})"
)
_AFTER = re.compile(rf"[pP] ?[<≤] ?({_LEVEL}) ?\(?({_MARKS})(?! ?[pP*∗])")
_SIGN, _FIGURE = rf"({_MARKS}|[+†])", r"(\d*\.?\d+)"
_LISTED = re.compile(
    rf"{_SIGN}[,/] ?{_SIGN}(?:,? and |[,/] ?){_SIGN}\D{{0,80}}?{_FIGURE}\D{{1,12}}?{_FIGURE}\D{{1,16}}?{_FIGURE}"
)
_WEAK = re.compile(r"([+†]) ?[pP] ?[<≤] ?(0?\.\d+)")
#: Rows that tables often leave without stars.
_UNTESTED = re.compile(r"(?i)constant|intercept|_cons|\bcut|threshold|\bmeans?\b|\bvar\b|variance|\bsd\b|[σρτ]|control")


class Legend(NamedTuple):
    #: For each count of stars, the p-value that it is below.
    levels: dict[int, float]
    is_stated: bool = True
    is_one_sided: bool = False
    #: The p-value that a plus sign or a dagger is below, if the notes say.
    weak: float | None = None


USUAL_LEVELS = ({1: 0.05, 2: 0.01, 3: 0.001}, {1: 0.1, 2: 0.05, 3: 0.01})
#: No legend gives a star to a p-value above this, even for a one-sided test.
_NEVER_STARRED = 0.2


def weak_level(text: str) -> float | None:
    listed = _LISTED.search(text)
    pairs = zip(listed.groups()[:3], listed.groups()[3:], strict=True) if listed else _WEAK.findall(text)
    value = next((float(level) for mark, level in pairs if mark in "+†"), None)
    return value / 100 if value and value >= 1 else value


def stated_levels(text: str) -> dict[int, float]:
    pairs = _BEFORE.findall(text) or [pair[::-1] for pair in _AFTER.findall(text)]
    if listed := _LISTED.search(text):
        pairs = list(zip(listed.groups()[:3], listed.groups()[3:], strict=True))
    levels = {}
    for marks, level in pairs:
        if count_stars(marks):
            value = float(level.replace(",", "."))
            levels[count_stars(marks)] = value / 100 if value >= 1 else value
    # More stars must mean a smaller p-value, or the text was misread.
    ordered = [levels[count] for count in sorted(levels)]
    return levels if ordered == sorted(set(ordered), reverse=True) else {}


def star_verdicts(statements: Sequence[Statement], legend: Legend) -> Iterator[Verdict]:
    """For the statements of one table."""
    starred = {statement.column for statement in statements if statement.stars}
    # A mark that no cell has may have been lost in reading.
    legend = legend if any(statement.is_marked for statement in statements) else legend._replace(weak=None)
    is_shown = not legend.is_stated and _stars_are_tests(statements)
    for s in statements if starred and legend.levels else ():
        subject = s.estimate or (s.test.value if s.test else None)
        source = _source(s, USUAL_DF)
        if not subject or not source or (s.stars and s.stars not in legend.levels):
            continue
        verdict = _verdict(s, subject, legend)
        if is_shown and s.stars and source[1](False)[0] > _NEVER_STARRED:
            verdict = verdict._replace(failure="doubtful")
        if s.stars or (s.column in starred and not _UNTESTED.search(s.stub)):
            yield verdict
        elif s.measure != "mean" and not _UNTESTED.search(s.stub):
            # A column without stars may hold means and their deviations.
            yield verdict._replace(
                kind=f"{verdict.kind}, in a column with none", failure="unchecked", if_borne_out="doubtful"
            )


def _stars_are_tests(statements: Sequence[Statement]) -> bool:
    """Without a legend, most starred cells must be significant at some usual level."""
    sources = (_source(statement, USUAL_DF) for statement in statements if statement.stars)
    fits = [source[1](False)[0] <= _NEVER_STARRED for source in sources if source]
    return sum(fits) >= max(2, 0.6 * len(fits))


def _source(s: Statement, unstated: Range) -> tuple[Printed, Tail] | None:
    """The number that gives the p-value, and the range that it gives."""
    if s.p and 0 <= s.p.value <= 1:
        return s.p, s.p.range
    if s.test and (tail := distributions.test_tail(s.test, unstated)):
        return s.test.value, tail
    if s.estimate and s.error and s.error.value >= 0 and (s.measure != "ratio" or s.estimate.value < 0):
        return s.error, distributions.error_tail(s, unstated)
    if s.estimate and s.low and s.high and s.is_labelled and s.measure in ("ratio", "effect", ""):
        return s.low, interval_tail(s, unstated)
    return None


def _verdict(s: Statement, subject: Printed, legend: Legend) -> Verdict:
    usual, with_few = _source(s, USUAL_DF), _source(s, FEW_DF)
    assert usual and with_few
    weak = legend.weak if s.is_marked else None
    most = legend.levels.get(s.stars, weak or 1.0)
    least = max((level for count, level in legend.levels.items() if count > s.stars), default=0.0)
    if legend.weak and not (s.stars or weak):
        least = max(least, legend.weak)
    sides = 2 if legend.is_one_sided and not s.p else 1

    def fitting(tail: Tail, cut: bool, lowest: float = least, margin: float = 1.0) -> list[Range]:
        low, high = tail(cut)
        return anything(cut) if low / sides <= most * margin and high / sides >= lowest / margin else []

    readings = []
    if ADJUSTED.search(s.words):
        readings.append(
            Reading(lambda cut: fitting(usual[1], cut, 0.0), "unchecked", "Adjusted tests give fewer stars.")
        )
    if RESAMPLED.search(s.words) and not s.p:
        readings.append(Reading(anything, "unchecked", "The stars may come from resampling."))
    readings.append(
        Reading(lambda cut: fitting(with_few[1], cut), "doubtful", "They fit only with few degrees of freedom.")
    )
    readings.append(
        Reading(lambda cut: fitting(usual[1], cut, margin=1.25), "doubtful", "The p-value is near the limit.")
    )
    low, high = (end / sides for end in usual[1](False))
    stars = {0: "its mark" if weak else "no stars", 1: "one star"}.get(s.stars, f"{s.stars} stars")
    return Verdict(
        "an estimate against its stars",
        subject,
        (s.low, s.high) if s.high and s.low is usual[0] else (usual[0],),
        lambda cut: fitting(usual[1], False),
        f"With {stars} p is from {least:g} to {most:g}, and the numbers give {max(low, 0):.2g} to {min(high, 1):.2g}.",
        tuple(readings),
        failure="differing" if legend.is_stated and s.low is not usual[0] else "unchecked",
        if_borne_out="doubtful" if s.low is usual[0] else "differing",
        scope=s.scope,
    )
