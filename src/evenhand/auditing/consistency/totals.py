"""A table's totals, averages and differences against the cells that they come from, in rows and in columns."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Grid, Series
from evenhand.auditing.consistency.relations import Reading, Verdict, either_sign, exact, over_corners
from evenhand.auditing.numbers import Printed, Range

_MOST_PARTS, _SAMPLE = 40, 30
_SIZE = re.compile(r"(?i)\W*(?:n|obs\w*|num\w*|sample|r²|adj\w*)\b")


class _Rule(NamedTuple):
    kind: str
    label: re.Pattern[str]
    compute: Callable[[list[Range]], list[Range]]
    #: Whether it takes two of the other series. Otherwise it takes a run of neighbours.
    takes_pair: bool = False


def _sum(parts: list[Range]) -> list[Range]:
    return [(sum(low for low, _ in parts), sum(high for _, high in parts))]


def _mean(parts: list[Range]) -> list[Range]:
    return [(low / len(parts), high / len(parts)) for low, high in _sum(parts)]


def _difference(parts: list[Range]) -> list[Range]:
    return either_sign(over_corners(lambda a, b: a - b, *parts))


def _harmonic(parts: list[Range]) -> list[Range]:
    return [over_corners(lambda a, b: 2 * a * b / (a + b) if a + b > 0 else 0.0, *parts)]


_TOTAL = _Rule(
    "a total against its parts", re.compile(r"(?i)\b(?:totals?|sum|all|overall|combined|pooled)\b|^N$"), _sum
)
_RULES = (
    _TOTAL,
    _Rule("an average against its parts", re.compile(r"(?i)\b(?:avg|average|mean|macro|overall)\b"), _mean),
    _Rule("a difference against its parts", re.compile(r"(?i)\b(?:diff\w*|change|gap|gain)\b|[Δ∆]"), _difference, True),
    _Rule(
        "an F1 against its precision and recall", re.compile(r"\bF[-_ ]?(?:1|₁|score|measure)\b|^F$"), _harmonic, True
    ),
)


def total_verdicts(grid: Grid) -> Iterator[Verdict]:
    lines, rows, columns, heads = grid.main_lines, grid.rows, grid.columns, list(grid.heads.values())
    measured = [{index: n for index, n in column.items() if not _SIZE.match(lines[index].stub)} for column in columns]
    for series, labels in ((columns, heads), (rows, [line.stub for line in lines])):
        targets = [(i, rule) for i, label in enumerate(labels) for rule in _RULES if rule.label.search(label[:200])]
        for index, rule in targets[:_MOST_PARTS]:
            scope = (grid.table, (series is rows, index))
            own = series if rule is _TOTAL or series is rows else measured
            yield from (verdict._replace(scope=scope) for verdict in _derived(own, index, rule))
    yield from _ratios(columns, heads, grid)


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
    best_score = 0.0
    for choice in _choices(len(series), index, rule):
        verdicts = list(_verdicts(sample, [series[i] for i in choice], rule))
        fitting = [verdict for verdict in verdicts if verdict.holds()]
        # Zeros and short numbers fit too easily to show a rule.
        evidence = sum(min(sample_figures[verdict.subject.start], 3) for verdict in fitting)
        least, share = (8, 0.7) if rule.takes_pair else (2 if len(fitting) == len(verdicts) else 4, 0.6)
        if evidence >= least and len(fitting) >= share * len(verdicts) and len(fitting) > best_score:
            best, best_score = choice, len(fitting)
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
        if len(parts) < (2 if rule is _TOTAL else len(others)) or any(p.percent != number.percent for p in parts):
            continue

        def rounded(cut: bool, parts: tuple[Printed, ...] = parts) -> list[Range]:
            return rule.compute([part.range(cut) for part in parts])

        values = [part.value for part in parts]
        if rule is not _TOTAL:
            yield Verdict(rule.kind, number, parts, rounded)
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


def _ratios(columns: list[Series], heads: list[str], grid: Grid) -> Iterator[Verdict]:
    """An odds ratio against the coefficient that it is the exponential of."""
    for index, head in enumerate(heads):
        if not re.search(r"\b(?:OR|HR|IRR)\b|(?i:exp ?\(|odds ratio|hazard ratio)", head):
            continue
        for other in (
            i for i in range(max(0, index - 5), index) if re.search(r"(?i)\b(?:b|β|coef|estimate)", heads[i])
        ):
            for place in columns[index].keys() & columns[other].keys():
                logged = columns[other][place]

                def allowed(cut: bool, logged: Printed = logged) -> list[Range]:
                    return [over_corners(lambda value: math.exp(min(value, 700)), logged.range(cut))]

                verdict = Verdict("a ratio against its coefficient", columns[index][place], (logged,), allowed)
                yield verdict._replace(
                    failure="unchecked", if_borne_out="differing", scope=(grid.table, (index, other))
                )
