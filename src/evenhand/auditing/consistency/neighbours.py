"""A number in the prose against the cell that its neighbours point to, whether or not it cites the table."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.citing import as_in, is_slip
from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence

#: A number that stands beside more cells than this points to none of them.
_MOST_CELLS = 4
#: In characters: how far apart two numbers of a sentence may be, and still be neighbours.
_REACH = 30

#: A number's size, and whether the one that is sought comes after it.
_Side = tuple[float, bool]


def neighbour_verdicts(sentences: Sequence[Sentence], grids: Sequence[Grid]) -> Iterator[Verdict]:
    beside: dict[_Side, list[Printed]] = defaultdict(list)
    printed = set()
    for line in (line for grid in grids for line in grid.lines):
        row = [number for entry in line.values.values() for number in entry.numbers]
        printed |= {_size(number) for number in line.sentence.numbers}
        for number, side in _sides(row):
            beside[side].append(number)
    for sentence in (sentence for sentence in sentences if not sentence.is_row):
        for number, side in _sides(sentence.numbers):
            cells = beside.get(side, [])
            if _size(number) in printed or number.bound or not number.digits or len(cells) > _MOST_CELLS:
                continue
            if slip := next((cell for cell in cells if is_slip(number, cell)), None):
                kind, note = "a number against its row in a table", f"Beside {side[0]:g}, a table has {slip.text}."
                yield Verdict(kind, number, (), as_in(number, slip), note, failure="doubtful")


def _size(number: Printed) -> float:
    return abs(number.value)


def _sides(numbers: Sequence[Printed]) -> Iterator[tuple[Printed, _Side]]:
    """Each number, with each neighbour that is long enough to tell one row from another."""
    for first, second in itertools.pairwise(numbers):
        for number, neighbour in ((second, first), (first, second)):
            if neighbour.figures > 2 and neighbour.digits and second.start - first.end < _REACH:
                yield number, (_size(neighbour), number is second)
