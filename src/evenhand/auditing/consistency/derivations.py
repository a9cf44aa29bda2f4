"""The ways in which one row or column of a table may follow from others."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Series
from evenhand.auditing.consistency.relations import (
    Reading,
    Verdict,
    either_sign,
    exact,
    over_corners,
    quotient,
    quotients,
    rounded_twice,
)
from evenhand.auditing.numbers import Printed, Range

_RATES_PER = (1, 100, 1_000, 10_000, 100_000)


class Rule(NamedTuple):
    kind: str
    label: re.Pattern[str]
    compute: Callable[[list[Range]], list[Range]]
    #: Whether it takes two of the other series. Otherwise it takes a run of neighbours.
    takes_pair: bool = False
    #: Whether it is in the units of its parts, so that both or neither are percentages.
    keeps_units: bool = True


def _sum(parts: list[Range]) -> list[Range]:
    return [(sum(low for low, _ in parts), sum(high for _, high in parts))]


def _mean(parts: list[Range]) -> list[Range]:
    return [(low / len(parts), high / len(parts)) for low, high in _sum(parts)]


def _difference(parts: list[Range]) -> list[Range]:
    return either_sign(over_corners(lambda a, b: a - b, *parts))


def _rate(parts: list[Range]) -> list[Range]:
    return [(scale * low, scale * high) for low, high in quotients(*parts) for scale in _RATES_PER]


def _relative(parts: list[Range]) -> list[Range]:
    return [each for low, high in quotients(*parts) for each in either_sign((100 * (low - 1), 100 * (high - 1)))]


def _error_of_mean(parts: list[Range]) -> list[Range]:
    return [quotient(top, (math.sqrt(max(n[0], 0)), math.sqrt(n[1]))) for top, n in (parts, parts[::-1])]


def _harmonic(parts: list[Range]) -> list[Range]:
    return [over_corners(lambda a, b: 2 * a * b / (a + b) if a + b > 0 else 0.0, *parts)]


#: A ratio of odds or of hazards is near the plain ratio only while events are rare.
_NAMES_RATE = re.compile(
    r"^(?!.*(?:[OH]R\b|(?i:odds|hazard)))"
    r".*(?i:\b(?:rates?|ratio|per|share|proportion|fraction|percent\w*|speed-?up|incidence)\b|%)"
)
_NAMES_CHANGE = re.compile(r"(?i)\b(?:change|gain|increase|decrease|reduction|improvement|growth|variation)\b|[Δ∆]")
TOTAL = Rule("a total against its parts", re.compile(r"(?i)\b(?:totals?|sum|all|overall|combined|pooled)\b|^N$"), _sum)
DIFFERENCE = Rule(
    "a difference against its parts",
    re.compile(
        r"(?i)\b(?:diff\w*|change|gap|gain|delta|(?:in|de)crease|improv\w*|drop|minus)\b|[Δ∆]|[a-z] [–−] [A-Za-z]"
    ),
    _difference,
    True,
)
AVERAGE = Rule("an average against its parts", re.compile(r"(?i)\b(?:avg|average|mean|macro|overall)\b"), _mean)
RULES = (
    TOTAL,
    AVERAGE,
    DIFFERENCE,
    Rule(
        "an F1 against its precision and recall", re.compile(r"\bF[-_ ]?(?:1|₁|score|measure)\b|^F$"), _harmonic, True
    ),
    Rule("a rate against its parts", _NAMES_RATE, _rate, takes_pair=True, keeps_units=False),
    Rule("a standard error against its deviation and size", re.compile(r"^S\.?E\.?M?$"), _error_of_mean, True, False),
    Rule("a mean square against its parts", re.compile(r"^(?:MS|(?i:mean sq\w*))$"), _rate, True, False),
    Rule("a relative change against its parts", _NAMES_CHANGE, _relative, takes_pair=True, keeps_units=False),
)


def rule_verdicts(target: Series, others: list[Series], rule: Rule) -> Iterator[Verdict]:
    for place, number in target.items():
        parts = tuple(other[place] for other in others if place in other)
        has_other_units = rule.keeps_units and any(part.percent != number.percent for part in parts)
        if len(parts) < (2 if rule in (TOTAL, AVERAGE) else len(others)) or has_other_units:
            continue
        if not rule.keeps_units and min(part.value for part in parts) <= 0:
            continue

        def rounded(cut: bool, parts: tuple[Printed, ...] = parts) -> list[Range]:
            # A quotient of small counts would allow nearly anything, if they were taken to be rounded.
            return rule.compute([(p if rule.keeps_units or not p.is_count else exact(p)).range(cut) for p in parts])

        values = [part.value for part in parts]
        if rule is AVERAGE and number.is_count and number.value > max(values):
            continue
        if rule is not TOTAL:
            yield Verdict(
                rule.kind,
                number,
                parts,
                rounded,
                otherwise=() if rule.keeps_units else (rounded_twice(number, rounded),),
            )
        elif _is_overall(number.value, values):
            continue
        elif all(each.is_count for each in (number, *parts)):
            whole = sum(values)
            near = Reading(rounded, "doubtful", "It fits only if the parts were rounded.")
            yield Verdict(rule.kind, exact(number), parts, lambda cut, w=whole: [(w, w)], otherwise=(near,))  # type: ignore[misc]
        else:
            yield Verdict(rule.kind, number, parts, rounded)


def _is_overall(value: float, parts: list[float]) -> bool:
    """A column of totals holds the overall mean in a row of means, and counts people only once."""
    is_among = min(parts) <= value <= max(parts) or (value <= 1.2 * max(parts) and value < sum(parts) / 2)
    return is_among and not math.isclose(value, sum(parts))
