"""The p-values that printed statistics allow."""

import math
from collections.abc import Callable

from scipy import special

from evenhand.auditing.consistency.relations import over_corners, quotient, size
from evenhand.auditing.consistency.statements import Statement, Test
from evenhand.auditing.numbers import Range

NORMAL = 1e9
#: Degrees of freedom that are not stated are usually in the first range, and may be in the second.
USUAL_DF, FEW_DF = (20.0, NORMAL), (3.0, NORMAL)

#: The range of a two-sided p-value, with rounding and, given True, with cutting too.
Tail = Callable[[bool], Range]


def two_sided(statistic: float, df: float) -> float:
    return 2 * float(special.stdtr(df, -statistic))


def critical(df: float, level: float) -> float:
    return float(special.stdtrit(df, (1 + level) / 2))


def degrees_of(statement: Statement, unstated: Range) -> Range:
    test = statement.test
    if test and test.name == "z":
        return NORMAL, NORMAL
    if test and test.name == "t" and len(test.df) == 1 and test.df[0].value >= 1:
        return test.df[0].range()
    return unstated


def test_tail(test: Test, unstated: Range) -> Tail | None:
    # Welch's and corrected degrees of freedom are rounded too.
    degrees = [df.range() if df.digits else (df.value, df.value) for df in test.df]
    if test.name == "z" or (test.name == "t" and not degrees):
        degrees = [(NORMAL, NORMAL) if test.name == "z" else unstated]
    elif len(degrees) != (2 if test.name == "F" else 1) or min(min(degrees)) <= 0:
        return None
    function = _FUNCTIONS[test.name]

    def tail(cut: bool) -> Range:
        value = test.value
        is_below = value.bound == "<" and value.value > 0
        return over_corners(function, (0.0, value.value) if is_below else size(value.range(cut)), *degrees)

    return tail


def ratio_of(statement: Statement, cut: bool) -> Range:
    """The size of the estimate's distance from its null, in standard errors."""
    assert statement.estimate and statement.error
    low, high = statement.estimate.range(cut)
    return quotient(size((low - statement.null, high - statement.null)), statement.error.range(cut))


def error_tail(statement: Statement, unstated: Range) -> Tail:
    return lambda cut: over_corners(two_sided, ratio_of(statement, cut), degrees_of(statement, unstated))


def _of_correlation(r: float, df: float) -> float:
    return two_sided(r * math.sqrt(df / (1 - r * r)), df) if r < 1 else 0.0


def _of_f(value: float, df1: float, df2: float) -> float:
    return float(special.fdtrc(df1, df2, value)) if value < math.inf else 0.0


def _of_chi_squared(value: float, df: float) -> float:
    return float(special.chdtrc(df, value))


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "t": two_sided,
    "z": two_sided,
    "r": _of_correlation,
    "F": _of_f,
    "χ²": _of_chi_squared,
}
