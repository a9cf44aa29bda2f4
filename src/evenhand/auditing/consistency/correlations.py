"""A correlation matrix against itself: its limits, its two halves, and its stars."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.relations import Verdict, either_sign, within
from evenhand.auditing.numbers import Printed, Range

#: Missing values give each pair its own sample, so a cell must be out of order with several, and by a margin.
_LEAST_WITNESSES, _MARGIN = 3, 0.05
_LEAST_CELLS = 6
_TWO_SAMPLES = re.compile(r"(?i)(?:above|below) the diagonal|(?:upper|lower) triangle|within-\w* and between")
#: The rows and columns that often stand with a matrix.
_SUMMARY = re.compile(r"(?i)m|mean|median|s\.?d\.?|st\w*\.? dev\w*\.?|min\w*|max\w*|skew\w*|kurt\w*|n|α|alpha|icc")


def correlation_verdicts(grid: Grid) -> Iterator[Verdict]:
    lines = [line for line in grid.lines if not _SUMMARY.fullmatch(line.stub[:40])]
    entries = [
        e for line in lines for e in line.values.values() if not (e.heads and _SUMMARY.fullmatch(e.heads[-1].text))
    ]
    is_matrix = re.search(r"(?i)correlations?\b", grid.table.caption[:400] or " ".join(grid.heads.values())[:400])
    if not is_matrix or any(entry.shape[0] in "([" for entry in entries):
        return
    yield from _beyond_one(entries)
    yield from _mirrored(lines, grid)
    for half, own in enumerate(_halves(lines, entries, grid)):
        yield from _of_stars(own, grid, half)


def _halves(lines: list[Line], entries: list[Entry], grid: Grid) -> list[list[Entry]]:
    """Each side of the diagonal may be of another sample."""
    if not _TWO_SAMPLES.search(f"{grid.table.caption[:400]} {grid.table.notes[:1000]}"):
        return [entries]
    places = {column: place for place, column in enumerate(grid.heads)}
    rows = [line for line in lines if any(entry.numbers[0].digits for entry in line.values.values())]
    above = {e for row, line in enumerate(rows) for e in line.values.values() if places.get(e.column, 0) > row}
    return [[entry for entry in entries if (entry in above) == side] for side in (True, False)]


def _beyond_one(entries: list[Entry]) -> Iterator[Verdict]:
    """Only where it is the one such cell of the table, which may otherwise hold other statistics too."""
    numbers = [entry.numbers[0] for entry in entries if entry.numbers[0].digits]
    beyond = [number for number in numbers if abs(number.value) > 1]
    if len(beyond) == 1 and len(numbers) >= _LEAST_CELLS:
        yield within(beyond[0], "a correlation that cannot be", -1, 1)._replace(failure="doubtful")


def _mirrored(lines: list[Line], grid: Grid) -> Iterator[Verdict]:
    """The two halves may be of different samples, so most pairs must agree before one that does not counts."""
    rows = [[entry.numbers[0] for entry in line.values.values()] for line in lines]
    rows = [row for row in rows if any(number.digits for number in row)]
    if any(len(row) != len(rows) for row in rows):
        return
    pairs = [(rows[i][j], rows[j][i]) for i in range(len(rows)) for j in range(i)]
    if sum(one.value == other.value for one, other in pairs) >= max(2, 0.6 * len(pairs)):
        yield from (_same(one, other)._replace(scope=(grid.table, None)) for one, other in pairs)


def _same(one: Printed, other: Printed) -> Verdict:
    return Verdict("a correlation against its mirror", one, (other,), lambda cut: [other.range()], failure="doubtful")


def _of_stars(entries: list[Entry], grid: Grid, half: int) -> Iterator[Verdict]:
    """In one sample, a stronger correlation has more of them."""
    starred = {entry.column for entry in entries if entry.stars}
    cells = [e for e in entries if e.column in starred and len(e.numbers) == 1 and 0 < abs(e.numbers[0].value) < 1]
    sizes: dict[int, list[float]] = defaultdict(list)
    for entry in cells:
        bisect.insort(sizes[entry.stars], abs(entry.numbers[0].value))
    limits = {stars: _limits(sizes, stars) for stars in sizes}
    for entry in cells:
        allowed = either_sign(limits[entry.stars])
        yield Verdict(
            "a correlation against its stars",
            entry.numbers[0],
            (),
            lambda cut, allowed=allowed: allowed,  # type: ignore[misc]
            "In one sample, a stronger correlation has at least as many stars.",
            failure="doubtful",
            scope=(grid.table, (half, entry.stars)),
        )


def _limits(sizes: dict[int, list[float]], stars: int) -> Range:
    weaker = sorted(size for count, own in sizes.items() if count < stars for size in own)
    stronger = sorted(size for count, own in sizes.items() if count > stars for size in own)
    low = weaker[-_LEAST_WITNESSES] - _MARGIN if len(weaker) >= _LEAST_WITNESSES else 0.0
    # With no weaker cells to go by, a tiny one that is far below every other starred cell is out of order.
    starred = sorted(size for count, own in sizes.items() if count for size in own)
    if stars > 1 and len(starred) >= _LEAST_CELLS and starred[0] < _MARGIN:
        low = max(low, min(_MARGIN, starred[1] / 3))
    high = stronger[_LEAST_WITNESSES - 1] + _MARGIN if len(stronger) >= _LEAST_WITNESSES else 1.0
    return max(0.0, low), high
