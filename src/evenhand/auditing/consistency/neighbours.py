"""A number in the prose against the cell that its neighbours point to, whether or not it cites the table."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.citing import as_in, is_slip, says
from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern

_KIND = "a number against its row in a table"
_WITH_SPREAD = pattern("#~±~#")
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
        elsewhere = _between_strangers(sentence.numbers, printed)
        for number, side in _sides(sentence.numbers):
            cells = beside.get(side, []) if side[0] not in elsewhere else []
            if _size(number) in printed or number.bound or not number.digits or len(cells) > _MOST_CELLS:
                continue
            if slip := next((cell for cell in cells if is_slip(number, cell)), None):
                note = f"Beside {side[0]:g}, a table has {slip.text}."
                yield Verdict(_KIND, number, (), as_in(number, slip), note, failure="doubtful")


def _between_strangers(numbers: Sequence[Printed], printed: set[float]) -> set[float]:
    """The numbers whose neighbours are both in no table. They belong to another result, which shares one by chance."""
    return {
        _size(middle)
        for before, middle, after in zip(numbers, numbers[1:], numbers[2:], strict=False)
        if all(each.digits and not each.bound and _size(each) not in printed for each in (before, after))
        and after.start - before.end < _REACH
    }


def spread_verdicts(sentences: Sequence[Sentence]) -> Iterator[Verdict]:
    """A mean with its spread, as in 7.0 ± 0.7, against the one such cell of a table that has that spread."""
    cells: dict[str, list[Printed]] = defaultdict(list)
    for mean, spread in (pair for sentence in sentences if sentence.is_row for pair in _with_spreads(sentence)):
        cells[spread.text].append(mean)
    for mean, spread in (pair for sentence in sentences if not sentence.is_row for pair in _with_spreads(sentence)):
        own = cells.get(spread.text, [])[:_MOST_CELLS]
        same = next((cell for cell in own if says(mean, cell)), None)
        near = own[0] if len(own) == 1 and _is_near(mean, own[0]) else None
        if cell := same or near:
            note = f"A table has {cell.text} ± {spread.text}."
            yield Verdict(_KIND, mean, (spread,), as_in(mean, cell), note, failure="doubtful")


def _with_spreads(sentence: Sentence) -> Iterator[tuple[Printed, Printed]]:
    for match in _WITH_SPREAD.finditer(sentence.shape):
        yield sentence.slots[match.start()], sentence.slots[match.end() - 1]


def _is_near(mean: Printed, cell: Printed) -> bool:
    return mean.digits == cell.digits > 0 and _size(cell) / 2 < _size(mean) < 2 * _size(cell)


def _size(number: Printed) -> float:
    return abs(number.value)


def _sides(numbers: Sequence[Printed]) -> Iterator[tuple[Printed, _Side]]:
    """Each number, with each neighbour that is long enough to tell one row from another."""
    for first, second in itertools.pairwise(numbers):
        for number, neighbour in ((second, first), (first, second)):
            if neighbour.figures > 2 and neighbour.digits and second.start - first.end < _REACH:
                yield number, (_size(neighbour), number is second)
