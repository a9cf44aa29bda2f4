"""A column that the table's rows show to be a fixed multiple of another, as shares of one total are."""

import statistics
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Grid, Series
from evenhand.auditing.consistency.relations import Verdict, exact, overlap, quotient
from evenhand.auditing.numbers import Printed, Range

_LEAST_ROWS, _FURTHEST, _MOST_COLUMNS = 6, 4, 40
_Pair = tuple[Printed, Printed]


def proportion_verdicts(grid: Grid) -> Iterator[Verdict]:
    columns = grid.columns[:_MOST_COLUMNS]
    for index, column in enumerate(columns):
        for earlier in columns[max(0, index - _FURTHEST) : index]:
            yield from (verdict._replace(scope=(grid.table, index)) for verdict in _between(earlier, column))


def _between(counts: Series, shares: Series) -> list[Verdict]:
    pairs = [(counts[row], share) for row, share in shares.items() if row in counts]
    pairs = [(exact(count), share) for count, share in pairs if count.is_count and count.value > 0 < share.value]
    telling = {count.value: (count, share) for count, share in pairs if share.figures > 2}
    if len(telling) < _LEAST_ROWS or max(telling) < 2 * min(telling):
        return []
    middle = statistics.median(share.value / count.value for count, share in pairs)
    nearest = sorted(pairs, key=lambda pair: abs(pair[1].value / pair[0].value - middle))[: len(pairs) // 2]
    factor = max(_factor(pair)[0] for pair in nearest), min(_factor(pair)[1] for pair in nearest)
    misfits = sum(not overlap(_factor(pair), factor) for pair in pairs)
    if factor[0] > factor[1] or overlap(factor, (0.9, 1.1)) or misfits > 1:
        return []
    return [_verdict(*pair, factor) for pair in pairs]


def _factor(pair: _Pair) -> Range:
    return quotient(pair[1].range(), pair[0].range())


def _verdict(count: Printed, share: Printed, factor: Range) -> Verdict:
    allowed = [(count.value * factor[0], count.value * factor[1])]
    note = f"The column's other numbers are {factor[0]:.4g} times their counts."
    return Verdict(
        "a share against the others of its total", share, (count,), lambda cut: allowed, note, failure="doubtful"
    )
