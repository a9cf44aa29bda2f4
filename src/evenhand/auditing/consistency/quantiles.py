"""A median or a mean against the range or the quartiles that are given with it."""

import itertools
import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern

_KIND = "a median or a mean against its range"
_ENDS = r"(?P<low>#)~(?:to|[,;–—-])~(?P<high>#)"
_IN_PROSE = pattern(
    r"(?i)\b(?P<centre>median|mean|average)\b[^#;]{0,80}(?P<value>#)[^#;,()\[\]]{0,16}(?:[(\[,]~(?:SD~=?~#[,;]~)?)"
    rf"(?:(?P<quartiles>IQR|inter-?quartile range)(?: [(\[]IQR[)\]])?|range)~[=:,]?~{_ENDS}(?![–-]#)"
)
_IN_CELL = pattern(rf"#~[(\[]~(?:#[,;] )?{_ENDS}~[)\]]")
_NAMES_SPREAD = re.compile(r"(?i)\b(?:iqr|range|min\w*\W{1,4}max\w*|q1|(?:inter-?)?quartiles?)\b")
_NAMES_SUMMARY = re.compile(r"(?i)\b(?:min|max|minimum|maximum|median|mdn|pctl)\b")
_NAMES_OTHER = re.compile(r"\bCIs?\b|(?i:confidence|credible)")
#: The heads of a table of descriptive statistics, each with its percentile. A mean has none.
_HEADS = {
    r"min(?:imum|\.)?": 0.0,
    r"q1|1st qu\w*\.?|lower quartile": 25.0,
    r"median|mdn": 50.0,
    r"q3|3rd qu\w*\.?|upper quartile": 75.0,
    r"max(?:imum|\.)?": 100.0,
}
_PERCENTILE = re.compile(r"(?i)(?:p|pctl)[ (]?(\d\d?)\)?|(\d\d?)(?:%|(?:th|st)(?: p\w+\.?)?)")


def quantiles_in_prose(sentence: Sentence) -> Iterator[Verdict]:
    for match in _IN_PROSE.finditer(sentence.shape):
        # A mean may lie outside the quartiles.
        if match["centre"].lower() == "median" or not match["quartiles"]:
            value, low, high = (sentence.slots[match.start(name)] for name in ("value", "low", "high"))
            yield _between(value, low, high)._replace(failure="doubtful")


def quantiles_in_table(grid: Grid) -> Iterator[Verdict]:
    for line in grid.main_lines:
        for entry in line.values.values():
            words = f"{line.stub[:200]} {entry.head[:200]}"
            if _IN_CELL.fullmatch(entry.shape) and _NAMES_SPREAD.search(words) and not _NAMES_OTHER.search(words):
                verdict = _between(entry.numbers[0], *entry.numbers[-2:])
                yield verdict._replace(failure="doubtful", if_borne_out="differing", scope=(grid.table, entry.column))
        heads = " ".join(entry.head[-40:] for entry in line.values.values())
        # Without such a word, heads such as "Q1" and "25%" may name groups or conditions.
        for group in _summaries(line) if _NAMES_SUMMARY.search(heads) and "Q2" not in heads else ():
            yield from (verdict._replace(scope=(grid.table, None)) for verdict in _in_order(group))


def _summaries(line: Line) -> Iterator[dict[float | None, Printed]]:
    """The statistics of one variable, by percentile. A head that comes again begins those of another group."""
    group: dict[float | None, Printed] = {}
    for entry in line.values.values():
        is_mean = bool(entry.heads) and entry.heads[-1].text.lower() in ("mean", "average")
        percentile = _percentile(entry)
        if len(entry.numbers) == 1 and (is_mean or percentile is not None):
            if percentile in group:
                yield group
                group = {}
            group[percentile] = entry.numbers[0]
    yield group


def _percentile(entry: Entry) -> float | None:
    head = entry.heads[-1].text[:40] if entry.heads else ""
    if named := _PERCENTILE.fullmatch(head):
        return float(named[1] or named[2])
    return next((value for name, value in _HEADS.items() if re.fullmatch(name, head, re.I)), None)


def _in_order(group: dict[float | None, Printed]) -> Iterator[Verdict]:
    if None in group and 0 in group and 100 in group:
        yield _between(group[None], group[0], group[100])
    ranked = [group[percentile] for percentile in sorted(key for key in group if key is not None)]
    for lower, higher in itertools.pairwise(ranked):
        yield _above(higher, lower)


def _between(value: Printed, low: Printed, high: Printed) -> Verdict:
    return Verdict(_KIND, value, (low, high), lambda cut: [(low.range(cut)[0], high.range(cut)[1])])


def _above(higher: Printed, lower: Printed) -> Verdict:
    return Verdict("the order of quantiles", higher, (lower,), lambda cut: [(lower.range(cut)[0], math.inf)])
