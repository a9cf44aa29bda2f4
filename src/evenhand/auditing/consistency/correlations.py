"""The stars of a correlation matrix against each other. In one sample, a stronger correlation has more of them."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.relations import Verdict, either_sign
from evenhand.auditing.numbers import Range

#: Missing values give each pair its own sample, so a cell must be out of order with several, and by a margin.
_LEAST_WITNESSES, _MARGIN = 3, 0.05


def correlation_verdicts(grid: Grid) -> Iterator[Verdict]:
    entries = [entry for line in grid.lines for entry in line.values.values()]
    is_matrix = re.search(r"(?i)correlations?\b", grid.table.caption[:400] or " ".join(grid.heads.values())[:400])
    if not is_matrix or any(entry.shape[0] in "([" for entry in entries):
        return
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
            scope=(grid.table, entry.stars),
        )


def _limits(sizes: dict[int, list[float]], stars: int) -> Range:
    weaker = sorted(size for count, own in sizes.items() if count < stars for size in own)
    stronger = sorted(size for count, own in sizes.items() if count > stars for size in own)
    low = weaker[-_LEAST_WITNESSES] - _MARGIN if len(weaker) >= _LEAST_WITNESSES else 0.0
    high = stronger[_LEAST_WITNESSES - 1] + _MARGIN if len(stronger) >= _LEAST_WITNESSES else 1.0
    return max(0.0, low), high
