"""A table's odds and risk ratios against the coefficients or the counts beside them."""

import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.relations import Verdict, over_corners
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import pattern

_RATIO = re.compile(r"\b(?:OR|HR|RR|IRR)\b|(?i:exp ?\(|(?:odds|hazard|risk) ratio|relative risk)")
_COEFFICIENT = re.compile(r"(?i)\b(?:b|β|coef|estimate)")
_FRACTION = pattern(r"#~/~#(?:~\(#\))?")


def ratio_verdicts(grid: Grid) -> Iterator[Verdict]:
    """An adjusted ratio follows from neither, so a misfit counts only where the other rows fit."""
    heads = list(grid.heads.items())
    for index, (column, head) in enumerate(heads):
        if not _RATIO.search(head):
            continue
        earlier = heads[max(0, index - 5) : index]
        for line in (line for line in grid.main_lines if column in line.values):
            ratio = line.values[column].numbers[0]
            beside = {other: line.values[other] for other, _ in earlier if other in line.values}
            verdicts = {
                other: _of_coefficient(ratio, entry.numbers[0])
                for other, entry in beside.items()
                if _COEFFICIENT.search(entry.head)
            }
            fractions = [entry for entry in beside.values() if _is_fraction(entry)]
            if len(fractions) == 2:
                verdicts[-1] = _of_counts(ratio, *fractions)
            for other, verdict in verdicts.items():
                yield verdict._replace(failure="unchecked", scope=(grid.table, (column, other)))


def _of_coefficient(ratio: Printed, logged: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return [over_corners(lambda value: math.exp(min(value, 700)), logged.range(cut))]

    return Verdict("a ratio against its coefficient", ratio, (logged,), allowed, if_borne_out="differing")


def _is_fraction(entry: Entry) -> bool:
    if not _FRACTION.fullmatch(entry.shape):
        return False
    part, whole = entry.numbers[:2]
    return part.is_count and whole.is_count and 0 < part.value < whole.value


def _of_counts(ratio: Printed, one: Entry, other: Entry) -> Verdict:
    first, second = (entry.numbers[0].value / entry.numbers[1].value for entry in (one, other))
    risks, odds = first / second, first / (1 - first) / (second / (1 - second))
    values = [(value, value) for value in (risks, odds, 1 / risks, 1 / odds)]
    inputs = (*one.numbers[:2], *other.numbers[:2])
    return Verdict("a ratio against its counts", ratio, inputs, lambda cut: values, if_borne_out="doubtful")
