"""A table's p-values against the counts or the means of the groups that they compare.

Papers seldom say which test they ran, so a misfit counts only where the comparisons like it fit.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scipy import special

from evenhand.auditing.consistency.cells import role_of
from evenhand.auditing.consistency.distributions import NORMAL, two_sided
from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.pooling import POOLED
from evenhand.auditing.consistency.relations import Reading, Verdict, over_corners, size
from evenhand.auditing.consistency.shares import stated_wholes
from evenhand.auditing.consistency.summaries import summaries
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import pattern

_SUMMARY = pattern(r"#~(?:\(~#~\)|±~#)")
_FRACTION = pattern(r"#~/~#(?:~\(#\))?")
_MOST_COLUMNS, _MOST_GROUPS, _MOST_CATEGORIES = 12, 6, 20


class _Group(NamedTuple):
    value: Printed
    #: The deviation of a mean. A count has none.
    deviation: Printed | None
    size: float


def comparison_verdicts(grid: Grid) -> Iterator[Verdict]:
    for p, rows in (*_in_cells(grid), *_in_columns(grid)):
        if 0 <= p.value <= 1 and (tail := _tail(rows)):
            yield _verdict(p, tuple(group.value for group in rows[0]), tail)._replace(scope=(grid.table, None))


def _in_cells(grid: Grid) -> Iterator[tuple[Printed, list[list[_Group]]]]:
    """Each p-value with its row's groups, and those of the categories beneath it that have no p-value."""
    wholes: dict[int, float] = {}
    for entry in (entry for line in grid.main_lines for entry in line.values.values()):
        if entry.column not in wholes and len(grid.heads) <= _MOST_COLUMNS:
            wholes[entry.column] = next(iter(stated_wholes(grid, entry.column, entry)), 0)
    for index, line in enumerate(grid.lines):
        if len(tested := _p_values(line)) != 1:
            continue
        following = grid.lines[index + 1 : index + 1 + _MOST_CATEGORIES]
        beneath = itertools.takewhile(lambda each: each.values and not _p_values(each), following)
        rows = [_groups(each, wholes) for each in (line, *beneath)]
        if rows := rows if rows[0] else rows[1:]:
            yield tested[0], rows


def _in_columns(grid: Grid) -> Iterator[tuple[Printed, list[list[_Group]]]]:
    for line, own in summaries(grid):
        groups = [
            _Group(each.mean, each.deviation, each.size or 0) for each in own if not POOLED.search(each.cell.head)
        ]
        if len(tested := _p_values(line)) == 1:
            yield tested[0], [groups]


def _p_values(line: Line) -> list[Printed]:
    return [e.numbers[0] for e in line.values.values() if e.heads and role_of(e.heads[-1]) == "p"]


def _groups(line: Line, wholes: dict[int, float]) -> list[_Group]:
    entries = (entry for entry in line.values.values() if not POOLED.search(entry.head))
    return list(filter(None, (_group(entry, wholes.get(entry.column, 0)) for entry in entries)))


def _group(entry: Entry, whole: float) -> _Group | None:
    if _FRACTION.fullmatch(entry.shape):
        return _Group(entry.numbers[0], None, entry.numbers[1].value)
    if whole < 2 or not _SUMMARY.fullmatch(entry.shape):
        return None
    value, second = entry.numbers
    is_count = value.is_count and "±" not in entry.shape and abs(100 * value.value / whole - second.value) < 1
    return _Group(value, None if is_count else second, whole)


def _tail(rows: list[list[_Group]]) -> Range | None:
    groups = rows[0]
    if not 2 <= len(groups) <= _MOST_GROUPS or min(group.size for group in groups) < 2:
        return None
    if all(group.deviation and group.deviation.value > 0 and group.value.digits for group in groups):
        return _of_two_means(*groups) if len(groups) == 2 else _of_means(groups)
    if any(len(row) != len(groups) or any(group.deviation for group in row) for row in rows):
        return None
    counts = [[group.value.value for group in row] for row in rows]
    rest = [group.size - sum(column) for group, column in zip(groups, zip(*counts, strict=True), strict=True)]
    # Several categories are tested together only if they leave nobody out.
    if min(rest) < 0 or (len(rows) > 1 and any(rest)):
        return None
    return _of_counts([row for row in (*counts, rest) if any(row)])


def _verdict(p: Printed, inputs: tuple[Printed, ...], tail: Range) -> Verdict:
    low, high = tail
    close = Reading(lambda cut: [(low**1.6 / 2, 1.5 * high**0.5)], "unchecked", "It may come from another test.")
    return Verdict(
        "a p-value against the groups that it compares",
        p,
        inputs,
        lambda cut: [(0.9 * low, 1.1 * high)],
        otherwise=(close,),
        failure="unchecked",
        if_borne_out="doubtful",
    )


def _of_counts(rows: list[list[float]]) -> Range:
    """Pearson's test. With one degree of freedom it reaches to Yates's, which Fisher's is near."""
    sizes = [sum(column) for column in zip(*rows, strict=True)]
    df = (len(rows) - 1) * (len(sizes) - 1)
    cells = [(n, sum(row) * whole / sum(sizes)) for row in rows for n, whole in zip(row, sizes, strict=True)]

    def tail(correction: float) -> float:
        statistic = sum(max(0, abs(count - expected) - correction) ** 2 / expected for count, expected in cells)
        return float(special.chdtrc(df, statistic)) if df else 1.0

    return tail(0), tail(0.5 if df == 1 else 0)


def _of_two_means(one: _Group, other: _Group) -> Range:
    """Student's test or Welch's."""
    assert one.deviation and other.deviation
    gaps = size(over_corners(lambda a, b: a - b, one.value.range(), other.value.range()))
    m, n, found = one.size, other.size, []
    for a, b in zip(one.deviation.range(), other.deviation.range(), strict=True):
        pooled = ((m - 1) * a * a + (n - 1) * b * b) / (m + n - 2)
        errors = math.sqrt(a * a / m + b * b / n), math.sqrt(pooled * (1 / m + 1 / n))
        found += [two_sided(gap / error, df) for gap in gaps for error in errors for df in (min(m, n), NORMAL)]
    return min(found), max(found)


def _of_means(groups: Sequence[_Group]) -> Range:
    """A one-way analysis of variance, with the means rounded together and apart."""
    count = sum(group.size for group in groups)
    overall = sum(group.size * group.value.value for group in groups) / count
    df = len(groups) - 1, count - len(groups)
    within = sum((group.size - 1) * group.deviation.value**2 for group in groups if group.deviation) / df[1]

    def tail(outward: int) -> float:
        gaps = (max(0, abs(group.value.value - overall) + outward * group.value.slack) for group in groups)
        between = sum(group.size * gap**2 for group, gap in zip(groups, gaps, strict=True)) / df[0]
        return float(special.fdtrc(*df, between / within))

    return tail(1), tail(-1)
