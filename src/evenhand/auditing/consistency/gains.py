"""A table's signed gains, as in 78.4 (+7.2), against the baseline that the other gains show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.relations import Verdict, difference
from evenhand.auditing.text import pattern

_WITH_GAIN = pattern(r"#~\(?~(?P<sign>[+↑↓])?~#~\)?")
#: How many of the cells before a gain may be its baseline.
_MOST_BASELINES = 12


def gain_verdicts(grid: Grid) -> Iterator[Verdict]:
    """The baseline is the same number of rows above each gain, or is the nearest row above without one."""
    columns: dict[int, list[Entry]] = defaultdict(list)
    for line in grid.main_lines:
        for column, entry in line.values.items():
            columns[column].append(entry)
    if not any(_is_gain(entry) and not entry.numbers[1].has_sign for own in columns.values() for entry in own):
        return
    choices = [[v for own in columns.values() for v in _verdicts(own, back)] for back in range(_MOST_BASELINES)]
    best = max(choices, key=lambda verdicts: sum(verdict.holds() for verdict in verdicts))
    if sum(verdict.holds() for verdict in best) >= max(2, 0.6 * len(best)):
        yield from (verdict._replace(failure="doubtful", scope=(grid.table, None)) for verdict in best)


def _is_gain(entry: Entry) -> bool:
    match = _WITH_GAIN.fullmatch(entry.shape)
    return bool(match and (match["sign"] or entry.numbers[1].has_sign))


def _verdicts(column: Sequence[Entry], back: int) -> Iterator[Verdict]:
    plain = None
    for index, entry in enumerate(column):
        if not _is_gain(entry):
            plain = entry
        elif baseline := (column[index - back] if index >= back else None) if back else plain:
            yield difference(entry.numbers[1], entry.numbers[0], baseline.numbers[0])
