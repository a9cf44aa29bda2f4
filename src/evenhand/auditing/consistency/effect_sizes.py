"""An effect size against the test statistic that it follows."""

import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.relations import Reading, Verdict, either_sign, over_corners, size
from evenhand.auditing.consistency.statements import Statement, Test
from evenhand.auditing.numbers import Printed, Range

_KIND = "an effect size against its test statistic"


def effect_size_verdicts(s: Statement) -> Iterator[Verdict]:
    test = s.test
    if not test or test.value.bound or len(test.df) != {"F": 2, "t": 1}.get(test.name):
        return
    if min(df.value for df in test.df) <= 0:
        return
    for effect in s.sizes:
        if not effect.estimate or effect.estimate.percent:
            continue
        if effect.measure in ("partial eta", "eta"):
            yield _eta(test, effect.estimate, effect.measure == "partial eta")._replace(scope=s.scope)
        elif effect.measure == "d" and test.name == "t":
            yield _standardised(test, effect.estimate)._replace(scope=s.scope)
        elif effect.measure == "R²" and test.name == "F":
            yield _fit(test, effect.estimate)._replace(failure="doubtful")
        elif effect.measure == "r" and (test.name == "t" or test.df[0].value == 1):
            yield _correlation(test, effect.estimate)


def model_fit_verdicts(grid: Grid) -> Iterator[Verdict]:
    """A regression table's R² against the F statistic beneath it, where that has its degrees of freedom."""
    fits = next((line for line in grid.lines if re.fullmatch(r"R[- ]?(?:²|2|squared)", line.stub)), None)
    for line in (line for line in grid.lines if fits and re.fullmatch(r"(?i)F(?:[- ]stat\w*)?", line.stub)):
        for entry in line.entries:
            if fits and entry.column in fits.values and len(entry.numbers) == 3 and entry.numbers[2].value > 0:
                test = Test("F", entry.numbers[0], tuple(entry.numbers[1:]))
                verdict = _fit(test, fits.values[entry.column].numbers[0])
                yield verdict._replace(failure="doubtful", scope=(grid.table, None))


def _fit(test: Test, printed: Printed) -> Verdict:
    return Verdict(
        "an R² against its F statistic", printed, (test.value, *test.df), lambda cut: [_explained(test, cut)]
    )


def _explained(test: Test, cut: bool) -> Range:
    """The share of variance: F·df₁ / (F·df₁ + df₂), where t² is an F with one degree of freedom."""
    power, first = (1, test.df[0].value) if test.name == "F" else (2, 1.0)
    return over_corners(
        lambda value: value**power * first / (value**power * first + test.df[-1].value), size(test.value.range(cut))
    )


def _eta(test: Test, printed: Printed, is_partial: bool) -> Verdict:
    smaller = Reading(
        lambda cut: [(0.0, _explained(test, cut)[1])],
        "doubtful" if is_partial else "unchecked",
        "Only an effect size that is not partial can be this small.",
    )
    return Verdict(
        _KIND,
        printed,
        (test.value, *test.df),
        lambda cut: [_explained(test, cut)],
        otherwise=(smaller,),
        failure="differing" if is_partial else "doubtful",
    )


def _standardised(test: Test, printed: Printed) -> Verdict:
    """Cohen's d has many forms. Unequal groups and correlated pairs put it anywhere in a wide band."""
    df = test.df[0].value
    paired, independent = 1 / math.sqrt(df + 1), 2 / math.sqrt(df + 2)
    hedges = 1 - 3 / (4 * df - 1) if df > 1 else 1.0

    def between(cut: bool, least: float, most: float) -> list[Range]:
        low, high = size(test.value.range(cut))
        return either_sign((low * least, high * most))

    def allowed(cut: bool) -> list[Range]:
        return [
            *between(cut, paired * hedges, 1 / math.sqrt(df)),
            *between(cut, independent * hedges, 2 / math.sqrt(df)),
        ]

    other = Reading(
        lambda cut: between(cut, 0.4 * paired, 1.4 * independent), "unchecked", "It may be another form of d."
    )
    kind = "Cohen's d against its test statistic"
    return Verdict(kind, printed, (test.value, *test.df), allowed, otherwise=(other,), failure="doubtful")


def _correlation(test: Test, printed: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        low, high = _explained(test, cut)
        return either_sign((math.sqrt(low), math.sqrt(high)))

    return Verdict(_KIND, printed, (test.value, *test.df), allowed, failure="doubtful")
