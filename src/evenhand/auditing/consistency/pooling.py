"""A table's column for the whole sample, against the columns of its groups: its size, and its means."""

import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import pattern

POOLED = re.compile(r"(?i)\b(?:total|all|overall|full sample)\b")
_SIZE = pattern(r"\b[nN]~=~#")
_SUMMARY = pattern(r"#~(?:\(~#~\)|±~#)")


def pooling_verdicts(grid: Grid) -> Iterator[Verdict]:
    entries = {column: entry for line in grid.main_lines[::-1] for column, entry in line.values.items()}
    sizes = {column: size for column, entry in sorted(entries.items()) if (size := _size(entry))}
    pooled = [column for column in sizes if POOLED.search(entries[column].head)]
    if len(pooled) != 1:
        return
    whole = sizes.pop(pooled[0])
    groups = _first_division(sizes, whole)
    summed = sum(size.value for size in groups.values())
    if len(groups) < 2 or not 0.8 * whole.value < summed < 1.2 * whole.value:
        return
    # Some people may be in no group, so a misfit is only a doubt.
    yield total(whole, summed, groups.values())._replace(failure="doubtful")
    for line in grid.main_lines if summed == whole.value else ():
        cells = [line.values.get(column) for column in (*pooled, *groups)]
        means = [
            cell.numbers[0] for cell in cells if cell and _SUMMARY.fullmatch(cell.shape) and cell.numbers[0].digits
        ]
        if len(means) == len(cells) and not re.search(r"(?i)median|%", line.stub):
            yield _mean(means[0], means[1:], list(groups.values()))._replace(scope=(grid.table, None))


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


def _mean(pooled: Printed, means: list[Printed], sizes: list[Printed]) -> Verdict:
    weights = [size.value / sum(each.value for each in sizes) for size in sizes]

    def allowed(cut: bool) -> list[Range]:
        low, high = (sum(w * mean.range(cut)[end] for w, mean in zip(weights, means, strict=True)) for end in (0, 1))
        return [(low, high)]

    # Missing values change the weights, and still leave the overall mean among the others.
    is_among = min(mean.range()[0] for mean in means) <= pooled.value <= max(mean.range()[1] for mean in means)
    kind = "an overall mean against its groups"
    return Verdict(kind, pooled, tuple(means), allowed, failure="unchecked" if is_among else "doubtful")
