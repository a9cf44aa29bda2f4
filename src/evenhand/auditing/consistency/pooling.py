"""A table's column for the whole sample, against the columns of its groups: its sizes, and its means."""

import itertools
import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import pattern

POOLED = re.compile(r"(?i)\b(?:total|all|overall|full sample)\b")
SIZE_ROW = re.compile(r"(?i)\W*(?:n|(?:no\.? of |number of )?obs(?:ervations|\.)?|sample size)\W*")
_SIZE = pattern(r"\b[nN]~=~#")
_SUMMARY = pattern(r"#~(?:\(~#~\)|±~#)?")
_NO_MEAN = re.compile(r"(?i)median|(?:^| )(?<!mean )(?<!± )(?:s\.?d\.?|std\.?|min\w*|max\w*)$")
#: Missing values move a group's weight by the first of these, and seldom by the second.
_USUAL_DRIFT, _MOST_DRIFT = 0.015, 0.05
_LEAST_ROWS = 6


class _Division(NamedTuple):
    """The columns of a whole and of its groups."""

    whole: int
    groups: list[int]

    def cells(self, line: Line) -> list[Entry]:
        """The whole's first. Empty unless the row has them all."""
        cells = [line.values[column] for column in (self.whole, *self.groups) if column in line.values]
        return cells if len(cells) > len(self.groups) else []


def pooling_verdicts(grid: Grid) -> Iterator[Verdict]:
    entries = {column: entry for line in grid.main_lines[::-1] for column, entry in line.values.items()}
    entries = dict(sorted(entries.items()))
    if by_heads := list(_by_heads(grid, entries)):
        yield from by_heads
        return
    for division in _divisions(entries):
        yield from _size_rows(grid, division)
        if len(division.groups) == 2:
            yield from (v._replace(scope=(grid.table, division.whole)) for v in _by_other_rows(grid, division))


def _by_heads(grid: Grid, entries: dict[int, Entry]) -> Iterator[Verdict]:
    """Where the heads give the sizes."""
    sizes = {column: size for column, entry in entries.items() if (size := _size(entry))}
    pooled = [column for column in sizes if POOLED.search(entries[column].head)]
    if len(pooled) != 1:
        return
    whole = sizes.pop(pooled[0])
    groups = _first_division(sizes, whole)
    summed = sum(size.value for size in groups.values())
    # Several groups that are far from the whole may overlap.
    reach = 0.2 if len(groups) < 4 else 0.1
    if len(groups) < 2 or abs(summed - whole.value) >= reach * whole.value:
        return
    # Some people may be in no group, so a misfit is only a doubt.
    yield total(whole, summed, groups.values())._replace(failure="doubtful")
    for line in grid.main_lines if summed == whole.value else ():
        cells = _Division(pooled[0], list(groups)).cells(line)
        means = [cell.numbers[0] for cell in cells if _SUMMARY.fullmatch(cell.shape) and cell.numbers[0].digits]
        if cells and len(means) == len(cells) and not _NO_MEAN.search(f"{line.section} {line.stub}"):
            weights = [size.value / summed for size in groups.values()]
            verdict = _mean(means[0], means[1:], weights)._replace(scope=(grid.table, None))
            is_far = not _mean(means[0], means[1:], weights, 2 * _MOST_DRIFT).holds()
            yield verdict._replace(failure="doubtful") if is_far else verdict


def _size(entry: Entry) -> Printed | None:
    heads = (head for head in entry.heads[::-1] if _SIZE.search(head.shape) and head.numbers[-1].is_count)
    return next((head.numbers[-1] for head in heads), None)


def _first_division(sizes: dict[int, Printed], whole: Printed) -> dict[int, Printed]:
    """A head may span two columns, and a table may divide its sample in several ways."""
    groups: dict[int, Printed] = {}
    for column, size in sizes.items():
        if size != whole and size not in groups.values() and sum(each.value for each in groups.values()) != whole.value:
            groups[column] = size
    return groups


def _divisions(entries: dict[int, Entry]) -> Iterator[_Division]:
    """Each column that is headed as a whole, with the columns as far as the next such, if all face one way."""
    columns = list(entries)
    marks = [i for i, c in enumerate(columns) if entries[c].heads and POOLED.search(entries[c].heads[-1].text)]
    if marks and marks[0] == 0:
        spans = [(start, columns[start + 1 : end]) for start, end in itertools.pairwise([*marks, len(columns)])]
    else:
        spans = [(end, columns[start + 1 : end]) for start, end in itertools.pairwise([-1, *marks])]
    yield from (_Division(columns[mark], groups) for mark, groups in spans if len(groups) > 1)


def _size_rows(grid: Grid, division: _Division) -> Iterator[Verdict]:
    for cells in filter(None, (division.cells(line) for line in grid.main_lines if SIZE_ROW.fullmatch(line.stub))):
        whole, *groups = (cell.numbers[0] for cell in cells)
        summed = sum(group.value for group in groups)
        if whole.is_count and 0.8 * whole.value < summed < 1.2 * whole.value:
            yield total(whole, summed, groups)._replace(failure="doubtful")


def _by_other_rows(grid: Grid, division: _Division) -> list[Verdict]:
    """The rows of a table of means all weigh its two groups alike."""
    rows = [
        [cell.numbers[0] for cell in division.cells(line)] for line in grid.main_lines if not _NO_MEAN.search(line.stub)
    ]
    rows = [row for row in rows if row and all(number.digits and not number.bound for number in row)]
    telling = [row for row in rows if abs(row[1].value - row[2].value) > 20 * row[0].step]
    if len(telling) < _LEAST_ROWS:
        return []
    weight = statistics.median((whole.value - b.value) / (a.value - b.value) for whole, a, b in telling)

    def verdict(row: list[Printed], drift: float) -> Verdict:
        return _mean(row[0], row[1:], [weight, 1 - weight], drift)._replace(failure="doubtful")

    if not 0 < weight < 1 or sum(verdict(row, _USUAL_DRIFT).holds() for row in telling) < 0.9 * len(telling):
        return []
    # Between the two drifts, a row is neither borne out nor in doubt.
    return [
        verdict(row, _USUAL_DRIFT)
        for row in rows
        if verdict(row, _USUAL_DRIFT).holds() or not verdict(row, _MOST_DRIFT).holds()
    ]


def _mean(pooled: Printed, means: list[Printed], weights: list[float], drift: float = 0.0) -> Verdict:
    slack = drift * (max(mean.value for mean in means) - min(mean.value for mean in means))

    def allowed(cut: bool) -> list[Range]:
        low, high = (sum(w * mean.range(cut)[end] for w, mean in zip(weights, means, strict=True)) for end in (0, 1))
        return [(low - slack, high + slack)]

    # Missing values change the weights, and still leave the overall mean among the others.
    is_among = min(mean.range()[0] for mean in means) <= pooled.value <= max(mean.range()[1] for mean in means)
    kind = "an overall mean against its groups"
    return Verdict(kind, pooled, tuple(means), allowed, failure="unchecked" if is_among else "doubtful")
