"""The test that compares two groups, against their means or counts.

Papers seldom say which test they ran, so a misfit counts only where the comparisons like it fit.
"""

import math
import re
from collections.abc import Iterator, Sequence

from scipy import special

from evenhand.auditing.consistency.cells import role_of
from evenhand.auditing.consistency.distributions import NORMAL, two_sided
from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.pooling import POOLED
from evenhand.auditing.consistency.relations import Reading, Verdict, either_sign, over_corners, quotient, size
from evenhand.auditing.consistency.shares import stated_wholes
from evenhand.auditing.consistency.statements import Statement, Test
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_MEAN = pattern(r"\b(?:M\w{0,14}|[Mm]ean)~=~(?P<mean>#)(?: ?[\w%]{1,8})?~[,;(]~SD~=~(?P<deviation>#)")
_SUMMARY = pattern(r"#~(?:\(~#~\)|±~#)")
_COMPARED = re.compile(r"(?i)\b(?:(?P<up>higher|greater|larger)|lower|smaller)\b")
_MOST_COLUMNS = 12


def group_verdicts_in_prose(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Verdict]:
    """Two means and their deviations, against the word that compares them and against Cohen's d."""
    groups = [
        (sentence.slots[m.start("mean")], sentence.slots[m.start("deviation")]) for m in _MEAN.finditer(sentence.shape)
    ]
    sizes = [s.estimate for s in statements if s.measure == "d" and s.estimate]
    if len(groups) == 2:
        yield from _direction(sentence, groups[0][0], groups[1][0])
    if len(groups) == 2 and len(sizes) == 1 and sizes[0].start > groups[1][0].start:
        verdict = _standardised(sizes[0], *groups[0], *groups[1])
        is_plain = any(_is_of_two_groups(sizes[0], s.test) for s in statements if s.test)
        yield verdict._replace(failure="doubtful") if is_plain else verdict


def _is_of_two_groups(d: Printed, test: Test) -> bool:
    """Whether a t statistic shows that d is the plain one, of two independent groups."""
    if test.name != "t" or len(test.df) != 1 or test.df[0].value < 1 or abs(d.value) < 0.2:
        return False
    return math.isclose(abs(d.value), 2 * abs(test.value.value) / math.sqrt(test.df[0].value + 2), rel_tol=0.05)


def _direction(sentence: Sentence, one: Printed, other: Printed) -> Iterator[Verdict]:
    """In "A was higher (M = 5) than B (M = 4)". The right order does not check the means, so only a clash counts."""
    words, between = list(_COMPARED.finditer(sentence.text)), sentence.between(one.end, other.start)
    if len(words) == 1 and " than " in between and not re.search(r"(?i)\b(?:not?|neither)\b|n’t", sentence.text):
        limits = (other.value, math.inf) if words[0]["up"] else (-math.inf, other.value)
        verdict = Verdict("a mean against the word that compares it", one, (other,), lambda cut: [limits])
        if sentence.start + words[0].start() < other.start and min(one.value, other.value) > 0 and not verdict.holds():
            yield verdict._replace(failure="doubtful", note=f"It is called {words[0][0]}.")


def _standardised(d: Printed, one: Printed, first: Printed, other: Printed, second: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        # However the groups are weighted, the pooled deviation lies between the two.
        deviations = sorted((*first.range(cut), *second.range(cut)))
        low, high = quotient(_gap(one, other, cut), (deviations[0], deviations[-1]))
        return either_sign((0.95 * low, 1.05 * high))

    kind = "Cohen's d against its two means"
    return Verdict(kind, d, (one, first, other, second), allowed, failure="unchecked", if_borne_out="doubtful")


def group_verdicts_in_table(grid: Grid) -> Iterator[Verdict]:
    """A row with a cell for each of two groups, whose heads give their sizes, and a p-value."""
    wholes: dict[int, float] = {}
    for entry in (entry for line in grid.main_lines for entry in line.values.values()):
        if entry.column not in wholes and len(grid.heads) <= _MOST_COLUMNS:
            stated = [] if POOLED.search(entry.head) else stated_wholes(grid, entry.column, entry)
            wholes[entry.column] = stated[0] if stated else 0
    for line, following in zip(grid.main_lines, [*grid.main_lines[1:], None], strict=False):
        tested = _p_values(line)
        groups = [e for e in line.values.values() if wholes.get(e.column, 0) > 1 and _SUMMARY.fullmatch(e.shape)]
        # A p-value with none beneath it may be that of several categories together.
        is_alone = following is None or _p_values(following) or following.section != line.section
        if len(tested) == 1 and len(groups) == 2 and is_alone and 0 <= tested[0].value <= 1:
            verdict = _comparison(tested[0], groups, [wholes[group.column] for group in groups])
            yield from [verdict._replace(scope=(grid.table, None))] if verdict else []


def _p_values(line: Line) -> list[Printed]:
    return [e.numbers[0] for e in line.values.values() if e.heads and role_of(e.heads[-1]) == "p"]


def _comparison(p: Printed, groups: list[Entry], wholes: list[float]) -> Verdict | None:
    (one, first), (other, second) = (group.numbers for group in groups)
    pairs = zip((one, other), (first, second), wholes, strict=True)
    if all(
        n.is_count and n.value <= whole and abs(100 * n.value / whole - share.value) < 1 for n, share, whole in pairs
    ):
        low, high = _of_counts(one.value, other.value, *wholes)
    elif one.digits and other.digits and first.value > 0 < second.value:
        low, high = _of_means(one, first, other, second, wholes)
    else:
        return None
    close = Reading(lambda cut: [(low**1.6 / 2, 1.5 * high**0.5)], "unchecked", "It may come from another test.")
    return Verdict(
        "a p-value against the two groups that it compares",
        p,
        (one, other),
        lambda cut: [(0.9 * low, 1.1 * high)],
        otherwise=(close,),
        failure="unchecked",
        if_borne_out="doubtful",
    )


def _gap(one: Printed, other: Printed, cut: bool = False) -> Range:
    return size(over_corners(lambda a, b: a - b, one.range(cut), other.range(cut)))


def _of_counts(one: float, other: float, first: float, second: float) -> Range:
    """From Pearson's test to Yates's, which Fisher's is near."""
    share, weight = (one + other) / (first + second), 1 / first + 1 / second
    variance, gap = share * (1 - share) * weight, abs(one / first - other / second)
    low, high = (
        float(special.chdtrc(1, max(0, each) ** 2 / variance)) if variance else 1.0 for each in (gap, gap - weight / 2)
    )
    return low, high


def _of_means(one: Printed, first: Printed, other: Printed, second: Printed, wholes: list[float]) -> Range:
    """Student's test or Welch's."""
    (m, n), found = wholes, []
    for a, b in zip(first.range(), second.range(), strict=True):
        pooled = ((m - 1) * a * a + (n - 1) * b * b) / (m + n - 2)
        errors = math.sqrt(a * a / m + b * b / n), math.sqrt(pooled * (1 / m + 1 / n))
        found += [
            two_sided(gap / error, df) for gap in _gap(one, other) for error in errors for df in (min(m, n), NORMAL)
        ]
    return min(found), max(found)
