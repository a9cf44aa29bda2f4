"""A median or a mean against the range or the quartiles that are given with it."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.relations import Verdict, exact
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_KIND = "a median or a mean against its range"
_ENDS = r"(?P<low>#)~(?:to|[,;–—-])~(?P<high>#)"
_IN_PROSE = pattern(
    r"(?i)\b(?P<centre>median|mean|average)\b[^#;]{0,80}(?P<value>#)[^#;,()\[\]]{0,16}(?:[(\[,]~(?:SD~=?~(?P<sd>#)[,;]~)?)"
    rf"(?:(?P<quartiles>IQR|inter-?quartile range)(?: [(\[]IQR[)\]])?|range)~[=:,]?~{_ENDS}(?![–-]#)"
)
_AGES = _ENDS.replace("to|", "to|and|")
_RANGE_FIRST = pattern(
    rf"\b(?:rang\w+ (?:in age )?(?:from|between)|age[ds](?: between| from)?) {_AGES}"
    r"(?: years(?: old)?)?~\((?:M|Mage|[Mm]ean)~=~(?P<value>#)"
)
_STATED_RANGE = pattern(rf"(?:\bIQR|[Ii]nter-?quartile range)(?:[^#;.]{{0,80}} from|~[=:,]?)~{_ENDS}(?![–-]#)")
_ON_SCALE = pattern(rf"\b(?:M~=|mean of|averaged)~(?P<value>#)(?:~\(SD~=~#\))? on a (?:scale (?:from|of) ){_ENDS}")
_IN_CELL = pattern(rf"#~[(\[]~(?:#[,;] )?{_ENDS}~[)\]]")
_NAMES_SPREAD = re.compile(r"(?i)\b(?:iqr|range|min\w*\W{1,4}max\w*|q1|(?:inter-?)?quartiles?)\b")
_NAMES_SUMMARY = re.compile(r"(?i)\b(?:min|max|minimum|maximum|median|mdn|pctl|range)\b")
_NAMES_OTHER = re.compile(r"\bCIs?\b|(?i:confidence|credible)")
_NAMES_ASIDE = re.compile(r"(?i)(?:n|obs\w*|s\.?[de]|st\w*\.? ?(?:dev|err)\w*|var\w*|skew\w*|kurt\w*|iqr|range|mode)\b")
#: The labels of descriptive statistics, each with the percentiles that its cell holds.
_HEADS: dict[str, tuple[float, ...]] = {
    r"min(?:imum|\.)?": (0,),
    r"q1|1st qu\w*\.?|lower quartile": (25,),
    r"median|mdn": (50,),
    r"q3|3rd qu\w*\.?|upper quartile": (75,),
    r"max(?:imum|\.)?": (100,),
    r"iqr|q1\W{1,3}q3": (25, 75),
    r"range|min\w*\W{1,4}max\w*": (0, 100),
}
_PERCENTILE = re.compile(r"(?i)(?:p|pctl)[ (]?(\d\d?)\)?|(\d\d?)(?:%|p|(?:th|st)(?: p\w+\.?)?)")

#: A variable's statistics by their percentiles. A mean has none.
Summary = dict[float | None, Printed]
#: In the place of a percentile, for the standard deviation.
_DEVIATION = -1.0


def quantiles_in_prose(sentence: Sentence) -> Iterator[Verdict]:
    for match in _IN_PROSE.finditer(sentence.shape):
        # A mean may lie outside the quartiles.
        if match["centre"].lower() == "median" or not match["quartiles"]:
            value, low, high = (sentence.slots[match.start(name)] for name in ("value", "low", "high"))
            yield _between(value, low, high)._replace(failure="doubtful")
            if match["sd"] and not match["quartiles"]:
                yield from _spread(sentence.slots[match.start("sd")], low, high)
    for match in _STATED_RANGE.finditer(sentence.shape):
        low, high = (sentence.slots[match.start(name)] for name in ("low", "high"))
        if low.value > high.value > 0 and low.percent <= high.percent:
            yield _above(high, low)._replace(failure="doubtful")
    for match in (*_RANGE_FIRST.finditer(sentence.shape), *_ON_SCALE.finditer(sentence.shape)):
        value, low, high = (sentence.slots[match.start(name)] for name in ("value", "low", "high"))
        yield _between(value, low, high)._replace(failure="doubtful")


def quantiles_in_table(grid: Grid) -> Iterator[Verdict]:
    for line in grid.main_lines:
        for entry in line.values.values():
            words = f"{line.stub[:200]} {entry.head[:200]}"
            if _IN_CELL.fullmatch(entry.shape) and _NAMES_SPREAD.search(words) and not _NAMES_OTHER.search(words):
                verdict = _between(entry.numbers[0], *entry.numbers[-2:])
                yield verdict._replace(failure="doubtful", if_borne_out="differing", scope=(grid.table, entry.column))
    rows = [[(e.heads[-1].text, e) for e in line.values.values() if e.heads] for line in grid.main_lines]
    columns: dict[int, list[tuple[str, Entry]]] = defaultdict(list)
    for line in grid.main_lines:
        for column, entry in line.values.items():
            columns[column].append((line.stub, entry))
    groups: list[Summary] = []
    for labelled in (*rows, *columns.values()):
        labels = " ".join(label[-40:] for label, _ in labelled)
        # Without such a word, labels such as "Q1" and "25%" may name groups or conditions.
        if _NAMES_SUMMARY.search(labels) and "Q2" not in labels:
            groups += _summaries(labelled)
    # Stars on a median mark the coefficients of a quantile regression, which need not be in order.
    starred = {entry.numbers[0] for line in grid.main_lines for entry in line.values.values() if entry.stars}
    if not any(group.get(50) in starred for group in groups):
        yield from (verdict._replace(scope=(grid.table, None)) for group in groups for verdict in _in_order(group))


def _summaries(labelled: list[tuple[str, Entry]]) -> Iterator[Summary]:
    """The statistics of one variable. A label that comes again, or another label between, begins another's."""
    group: Summary = {}
    for label, entry in labelled:
        own = _statistics(label[:40].strip(), entry.numbers)
        if group.keys() & own.keys() or not (own or _NAMES_ASIDE.match(label)):
            yield group
            group = {}
        group |= own
    yield group


def _statistics(label: str, numbers: list[Printed]) -> Summary:
    if re.fullmatch(r"(?i)(?:mean|average)(?: ?(?:\(|± ?)s\.?d\.?\)?)?", label):
        return {None: numbers[0]}
    if re.fullmatch(r"(?i)s\.?d\.?|st\w*\.? ?dev\w*\.?", label):
        return {_DEVIATION: numbers[0]}
    if named := _PERCENTILE.fullmatch(label):
        return {float(named[1] or named[2]): numbers[0]} if len(numbers) == 1 else {}
    percentiles = next((own for name, own in _HEADS.items() if re.fullmatch(name, label, re.I)), ())
    return dict(zip(percentiles, numbers, strict=True)) if len(percentiles) == len(numbers) else {}


def _in_order(group: Summary) -> Iterator[Verdict]:
    if None in group and 0 in group and 100 in group:
        yield _between(group[None], group[0], group[100])
    if _DEVIATION in group and 0 in group and 100 in group:
        yield from _spread(group[_DEVIATION], group[0], group[100])
    ranked = [group[percentile] for percentile in sorted(key for key in group if key is not None and key != _DEVIATION)]
    for lower, higher in itertools.pairwise(ranked):
        yield _above(higher, lower)


def _between(value: Printed, low: Printed, high: Printed) -> Verdict:
    if low.is_count and high.is_count and high.value - low.value > 2:
        # These are the ends of a scale, and were not rounded.
        low, high = exact(low), exact(high)
    return Verdict(_KIND, value, (low, high), lambda cut: [(_limit(low, cut)[0], _limit(high, cut)[1])])


def _spread(deviation: Printed, low: Printed, high: Printed) -> Iterator[Verdict]:
    """Two values at the ends of the range give the largest deviation. A smaller one is not thereby checked."""
    most = (_limit(high)[1] - _limit(low)[0]) / math.sqrt(2)
    verdict = Verdict("a standard deviation against its range", deviation, (low, high), lambda cut: [(0.0, most)])
    if low.value < high.value and not verdict.holds():
        yield verdict._replace(failure="doubtful")


def _limit(end: Printed, cut: bool = False) -> Range:
    """The 0 and the 1 of an indicator were not rounded."""
    return (end.value, end.value) if end.text in ("0", "1") else end.range(cut)


def _above(higher: Printed, lower: Printed) -> Verdict:
    return Verdict("the order of quantiles", higher, (lower,), lambda cut: [(lower.range(cut)[0], math.inf)])
