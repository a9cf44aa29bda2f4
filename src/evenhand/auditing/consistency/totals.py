"""A table's totals, averages and differences against the cells that they come from, in rows and in columns."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Grid, Series
from evenhand.auditing.consistency.relations import (
    Reading,
    Verdict,
    either_sign,
    exact,
    over_corners,
    quotient,
    quotients,
    rounded_twice,
)
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import pattern

_MOST_PARTS, _SAMPLE, _LEAST_UNNAMED = 40, 30, 5
_RATES_PER = (1, 100, 1_000, 10_000, 100_000)
_WITH_SHARE = pattern(r"#~(?:/~#~)?\(#\)")
_AVERAGE = re.compile(r"(?i)\b(?:mean|median)\b")
_SIZE = re.compile(r"(?i)\W*(?:n|(?:no\.? (?:of )?|# ?)?obs\w*|num\w*|sample|r²|adj\w*)\b")


class _Rule(NamedTuple):
    kind: str
    label: re.Pattern[str]
    compute: Callable[[list[Range]], list[Range]]
    #: Whether it takes two of the other series. Otherwise it takes a run of neighbours.
    takes_pair: bool = False
    #: Whether it is in the units of its parts, so that both or neither are percentages.
    keeps_units: bool = True


def _sum(parts: list[Range]) -> list[Range]:
    return [(sum(low for low, _ in parts), sum(high for _, high in parts))]


def _mean(parts: list[Range]) -> list[Range]:
    return [(low / len(parts), high / len(parts)) for low, high in _sum(parts)]


def _difference(parts: list[Range]) -> list[Range]:
    return either_sign(over_corners(lambda a, b: a - b, *parts))


def _rate(parts: list[Range]) -> list[Range]:
    return [(scale * low, scale * high) for low, high in quotients(*parts) for scale in _RATES_PER]


def _relative(parts: list[Range]) -> list[Range]:
    return [each for low, high in quotients(*parts) for each in either_sign((100 * (low - 1), 100 * (high - 1)))]


def _error_of_mean(parts: list[Range]) -> list[Range]:
    return [quotient(top, (math.sqrt(max(n[0], 0)), math.sqrt(n[1]))) for top, n in (parts, parts[::-1])]


def _harmonic(parts: list[Range]) -> list[Range]:
    return [over_corners(lambda a, b: 2 * a * b / (a + b) if a + b > 0 else 0.0, *parts)]


_NAMES_RATE = re.compile(r"(?i)\b(?:rates?|ratio|per|share|proportion|fraction|percent\w*|speed-?up|incidence)\b|%")
_NAMES_CHANGE = re.compile(r"(?i)\b(?:change|gain|increase|decrease|reduction|improvement|growth)\b|[Δ∆]")
_TOTAL = _Rule(
    "a total against its parts", re.compile(r"(?i)\b(?:totals?|sum|all|overall|combined|pooled)\b|^N$"), _sum
)
_DIFFERENCE = _Rule(
    "a difference against its parts", re.compile(r"(?i)\b(?:diff\w*|change|gap|gain)\b|[Δ∆]"), _difference, True
)
_RULES = (
    _TOTAL,
    _Rule("an average against its parts", re.compile(r"(?i)\b(?:avg|average|mean|macro|overall)\b"), _mean),
    _DIFFERENCE,
    _Rule(
        "an F1 against its precision and recall", re.compile(r"\bF[-_ ]?(?:1|₁|score|measure)\b|^F$"), _harmonic, True
    ),
    _Rule("a rate against its parts", _NAMES_RATE, _rate, takes_pair=True, keeps_units=False),
    _Rule("a standard error against its deviation and size", re.compile(r"^S\.?E\.?M?$"), _error_of_mean, True, False),
    _Rule("a mean square against its parts", re.compile(r"^(?:MS|(?i:mean sq\w*))$"), _rate, True, False),
    _Rule("a relative change against its parts", _NAMES_CHANGE, _relative, takes_pair=True, keeps_units=False),
)


def total_verdicts(grid: Grid) -> Iterator[Verdict]:
    lines, rows, columns, heads = grid.main_lines, grid.rows, grid.columns, list(grid.heads.values())
    measured = [{index: n for index, n in column.items() if not _SIZE.match(lines[index].stub)} for column in columns]
    shares = [_shares(grid, column, own) for column, own in zip(grid.heads, measured, strict=True)]
    for series, labels in ((columns, heads), (rows, [line.stub for line in lines])):
        targets = [(i, rule) for i, label in enumerate(labels) for rule in _RULES if rule.label.search(label[:200])]
        for index, rule in targets[:_MOST_PARTS]:
            scope = (grid.table, (series is rows, index))
            own = series if rule is _TOTAL or series is rows else measured
            verdicts = _derived(own, index, rule)
            if not verdicts and rule.takes_pair and series is columns and shares != measured:
                verdicts = _derived(shares, index, rule)
            yield from (verdict._replace(scope=scope) for verdict in verdicts)
    for index in range(2, min(len(heads), _MOST_PARTS)):
        if not any(rule.label.search(heads[index][:200]) for rule in (_TOTAL, _DIFFERENCE)):
            # Groups whose counts add up have means that do not.
            averages = {n for place, n in measured[index].items() if _AVERAGE.search(lines[place].stub[:200])}
            verdicts = [v for v in _unnamed(measured, index) if v.holds() or v.subject not in averages]
            yield from (verdict._replace(scope=(grid.table, (False, index))) for verdict in verdicts)


def _unnamed(columns: list[Series], index: int) -> list[Verdict]:
    """A column that many rows show to be the difference or the sum of the two before it, whatever its head says."""
    for rule in (_DIFFERENCE, _TOTAL):
        verdicts = list(_verdicts(columns[index], columns[index - 2 : index], rule))
        fitting = [verdict for verdict in verdicts if verdict.holds()]
        telling = {v.subject.value for v in fitting if min(each.figures for each in (v.subject, *v.inputs)) > 1}
        if len(telling) >= _LEAST_UNNAMED and len(fitting) >= 0.8 * len(verdicts):
            return [verdict._replace(failure="doubtful") for verdict in verdicts]
    return []


def _shares(grid: Grid, column: int, series: Series) -> Series:
    """The column with each count replaced by the percentage that follows it in brackets."""
    entries = {index: grid.main_lines[index].values[column] for index in series}
    return {
        index: entry.numbers[-1] if series[index].is_count and _WITH_SHARE.fullmatch(entry.shape) else series[index]
        for index, entry in entries.items()
    }


def _choices(count: int, index: int, rule: _Rule) -> Iterator[Sequence[int]]:
    """The sets of series that a derived one may come from. Counts may alternate with their percentages."""
    if rule.takes_pair:
        yield from itertools.combinations([i for i in range(max(0, index - 6), min(count, index + 3)) if i != index], 2)
        return
    for step in (-1, 1, -2, 2, -3, 3):
        others = range(index + step, count if step > 0 else -1, step)[:_MOST_PARTS]
        yield from (others[:length] for length in range(len(others), 1, -1))


def _derived(series: list[Series], index: int, rule: _Rule) -> list[Verdict]:
    """The verdicts under the choice of parts that most cells fit, if enough of them do."""
    sample = dict(itertools.islice(series[index].items(), _SAMPLE))
    sample_figures = {number.start: number.figures for number in sample.values()}
    best: Sequence[int] = ()
    best_score = best_rank = 0.0
    for choice in _choices(len(series), index, rule):
        verdicts = list(_verdicts(sample, [series[i] for i in choice], rule))
        fitting = [verdict for verdict in verdicts if verdict.holds()]
        # Zeros and short numbers fit too easily to show a rule.
        figures = [(verdict.subject.value, min(sample_figures[verdict.subject.start], 3)) for verdict in fitting]
        evidence = sum(count for _, count in (figures if rule.keeps_units else set(figures)))
        least, share = (8, 0.7) if rule.takes_pair else (2 if len(fitting) == len(verdicts) else 4, 0.6)
        # The two series just before it are the likeliest parts, and need less to show it.
        is_likeliest = rule.takes_pair and tuple(choice) == (index - 2, index - 1)
        if is_likeliest:
            least, share = 4 if rule.keeps_units else 6, 0.6
        # One slip in them must not hand the choice to another pair that also fits.
        rank = len(fitting) + (1.5 if is_likeliest else 0)
        if evidence >= least and len(fitting) >= share * len(verdicts) and rank > best_rank:
            best, best_score, best_rank = choice, len(fitting), rank
    verdicts = list(_verdicts(series[index], [series[i] for i in best], rule)) if best else []
    if not verdicts and rule is _TOTAL:
        return list(_lone_total(series, index))
    # That the counts add up does not show that the decimals beside them should.
    shown = {verdict.subject.step == 0 for verdict in verdicts if verdict.holds()}
    verdicts = [verdict for verdict in verdicts if (verdict.subject.step == 0) in shown]
    misfits = sum(not verdict.holds() for verdict in verdicts)
    is_firm = best_score >= 2 if rule is _TOTAL else best_score >= 8 * misfits
    return [verdict._replace(failure="differing" if is_firm else "doubtful") for verdict in verdicts]


def _lone_total(series: list[Series], index: int) -> Iterator[Verdict]:
    """With one or two columns, nothing can show the rule, and a last row of counts that nearly adds up is a doubt."""
    if index == len(series) - 1 and 2 <= index <= _MOST_PARTS and len(series[index]) <= 2:
        for verdict in _verdicts(series[index], series[:index], _TOTAL):
            parts = sum(part.value for part in verdict.inputs)
            if verdict.subject.step == 0 and abs(parts - verdict.subject.value) < 0.3 * parts:
                yield verdict._replace(otherwise=(), failure="doubtful")


def _verdicts(target: Series, others: list[Series], rule: _Rule) -> Iterator[Verdict]:
    for place, number in target.items():
        parts = tuple(other[place] for other in others if place in other)
        has_other_units = rule.keeps_units and any(part.percent != number.percent for part in parts)
        if len(parts) < (2 if rule is _TOTAL else len(others)) or has_other_units:
            continue
        if not rule.keeps_units and min(part.value for part in parts) <= 0:
            continue

        def rounded(cut: bool, parts: tuple[Printed, ...] = parts) -> list[Range]:
            # A quotient of small counts would allow nearly anything, if they were taken to be rounded.
            return rule.compute([(p if rule.keeps_units or not p.is_count else exact(p)).range(cut) for p in parts])

        values = [part.value for part in parts]
        if rule is not _TOTAL:
            yield Verdict(
                rule.kind,
                number,
                parts,
                rounded,
                otherwise=() if rule.keeps_units else (rounded_twice(number, rounded),),
            )
        elif _is_overall(number.value, values):
            continue
        elif all(each.is_count for each in (number, *parts)):
            whole = sum(values)
            near = Reading(rounded, "doubtful", "It fits only if the parts were rounded.")
            yield Verdict(rule.kind, exact(number), parts, lambda cut, w=whole: [(w, w)], otherwise=(near,))  # type: ignore[misc]
        else:
            yield Verdict(rule.kind, number, parts, rounded)


def _is_overall(value: float, parts: list[float]) -> bool:
    """A column of totals holds the overall mean in a row of means, and counts people only once."""
    is_among = min(parts) <= value <= max(parts) or (value <= 1.2 * max(parts) and value < sum(parts) / 2)
    return is_among and not math.isclose(value, sum(parts))
