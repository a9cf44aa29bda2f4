"""A run of numbers that the tables give twice, as a baseline's scores are."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.citing import as_in, is_slip, is_swap
from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.pooling import SIZE_ROW
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed

_KIND = "a cell against its copy"
#: Neighbours that stand beside more cells than this point to none of them.
_MOST_CELLS = 4
#: So many significant digits in all make it unlikely that two neighbours recur by chance.
_LEAST_FIGURES = 7
_OFFSETS = ((-2, -1), (-1, 1), (1, 2))

#: Where two neighbours stand, and their values.
_Setting = tuple[tuple[int, int], float, float]


def copy_verdicts(grids: Sequence[Grid]) -> Iterator[Verdict]:
    rows = [[n for entry in line.values.values() for n in entry.numbers] for grid in grids for line in grid.lines]
    columns = [list(column.values()) for grid in grids for column in grid.columns]
    counts = Counter(number.value for row in rows for number in row)
    cells: dict[_Setting, list[Printed]] = defaultdict(list)
    for run in (*rows, *columns):
        for setting, number in _settings(run):
            cells[setting].append(number)
    for (_, one, other), own in cells.items():
        for number in own if len(own) <= _MOST_CELLS else ():
            slip = next((cell for cell in own if _is_miscopied(number, cell)), None)
            if slip and counts[number.value] == 1:
                note = f"Beside {one:g} and {other:g}, another place has {slip.text}."
                yield Verdict(_KIND, number, (slip,), as_in(number, slip), note, failure="doubtful")


def constant_verdicts(grid: Grid) -> Iterator[Verdict]:
    """A row of sizes that are all the same, but for one whose digits changed places."""
    for row in (row for line, row in zip(grid.main_lines, grid.rows, strict=True) if SIZE_ROW.fullmatch(line.stub)):
        counts = Counter(number.value for number in row.values())
        if len(row) < 3 or len(counts) != 2:
            continue
        usual = max(row.values(), key=lambda number: counts[number.value])
        for number in row.values():
            if counts[number.value] == 1 and is_swap(number, usual):
                note = f"Other columns have {usual.text}."
                yield Verdict(_KIND, number, (), as_in(number, usual), note, failure="doubtful")


def _settings(run: list[Printed]) -> Iterator[tuple[_Setting, Printed]]:
    for index, number in enumerate(run):
        for offsets in (pair for pair in _OFFSETS if index + pair[0] >= 0 and index + pair[1] < len(run)):
            one, other = (run[index + offset] for offset in offsets)
            # Among numbers that are all nearly equal, any two recur.
            are_apart = not math.isclose(one.value, other.value, rel_tol=0.02)
            if one.figures + other.figures >= _LEAST_FIGURES and are_apart:
                yield (offsets, one.value, other.value), number


def _is_miscopied(number: Printed, cell: Printed) -> bool:
    """Two variants of one model may differ in a last digit, or by a round amount."""
    return is_slip(number, cell, wholes=True) and abs(number.value - cell.value) > 9.5 * number.step
