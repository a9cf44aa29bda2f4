"""The means of a table of descriptive statistics, each with its deviation and its size."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.pooling import SIZE_ROW
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed, Range

_HEADS = {
    "mean": re.compile(r"(?i)(?:.* )?(?:mean|average|m)"),
    "deviation": re.compile(r"(?i)(?:.* )?\(?(?:s\.? ?d|st\w*\.? ?dev\w*)\.?\)?"),
    "size": SIZE_ROW,
    "least": re.compile(r"(?i)min(?:imum|\.)?"),
    "most": re.compile(r"(?i)max(?:imum|\.)?"),
}
#: The deviation of a sample of twelve is this much above that of its population.
_MOST_CORRECTION = 1.045


class Summary(NamedTuple):
    cell: Entry
    mean: Printed
    deviation: Printed
    size: float | None
    #: Whether the table gives its range as 0 to 1.
    is_share: bool


def summaries(grid: Grid) -> Iterator[tuple[Line, list[Summary]]]:
    """For each row, its groups of columns that are headed Mean and SD."""
    sizes = next((line for line in grid.main_lines if SIZE_ROW.fullmatch(line.stub)), None)
    for line in (line for line in grid.main_lines if line is not sizes):
        blocks: list[dict[str, Entry]] = [{}]
        for entry in (entry for entry in line.values.values() if entry.heads and len(entry.numbers) == 1):
            role = next((role for role, head in _HEADS.items() if head.fullmatch(entry.heads[-1].text[-60:])), None)
            if role in blocks[-1]:
                blocks.append({})
            if role:
                blocks[-1][role] = entry
        yield line, [_summary(block, sizes) for block in blocks if {"mean", "deviation"} <= block.keys()]


def _summary(block: dict[str, Entry], sizes: Line | None) -> Summary:
    size = block.get("size") or (sizes.values.get(block["mean"].column) if sizes else None)
    ends = [block[end].numbers[0].value for end in ("least", "most") if end in block]
    mean, deviation = (block[role].numbers[0] for role in ("mean", "deviation"))
    return Summary(block["mean"], mean, deviation, size.numbers[0].value if size else None, ends == [0, 1])


def indicator_verdicts(grid: Grid) -> Iterator[Verdict]:
    """The mean of an indicator gives its deviation, and no other share has a greater one."""
    for _, own in summaries(grid):
        fractions = [each for each in own if 0 < each.mean.value < 1 and each.deviation.digits > 1]
        verdicts = [_of_indicator(each) for each in fractions]
        fitting = sum(verdict.holds() for verdict in verdicts)
        # The row's other groups may show that it is an indicator.
        is_shown = fitting >= max(2, len(own) - 1)
        for summary, verdict in zip(fractions, verdicts, strict=True):
            is_above = summary.is_share and summary.deviation.value > max(high for _, high in verdict.allowed(False))
            if verdict.holds() or is_shown or is_above:
                yield verdict


def _of_indicator(summary: Summary) -> Verdict:
    size = summary.size
    correction = math.sqrt(size / (size - 1)) if size and size > 1 else _MOST_CORRECTION

    def allowed(cut: bool) -> list[Range]:
        low, high = (min(max(end, 0.0), 1.0) for end in summary.mean.range(cut))
        deviations = [math.sqrt(share * (1 - share)) for share in (low, high, min(max(0.5, low), high))]
        return [(min(deviations), max(deviations) * correction)]

    kind = "an indicator's deviation against its mean"
    return Verdict(kind, summary.deviation, (summary.mean,), allowed, failure="doubtful")
