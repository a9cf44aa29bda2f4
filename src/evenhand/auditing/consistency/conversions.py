"""A number that a sentence gives again in another form, as an odds ratio gives its coefficient."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from evenhand.auditing.consistency.relations import Verdict, over_corners
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_IS = r"~(?:[=:,]|of|was|is)?~"
#: The other parts of one run of results.
_RUN = r"(?:[^\w]|\b\w{1,4}\b){0,60}?"
_RATIO = r"(?:\ba?(?:OR|HR|RR|IRR)|(?i:(?:odds|hazard|risk|rate) ratio|relative risk))"


class _Conversion(NamedTuple):
    kind: str
    #: A pattern with a group for the `result`, and `a` and perhaps `b` for what it follows from.
    text: str
    #: The forms that the result may take. Each is monotonic in its arguments.
    forms: tuple[Callable[..., float], ...]


def _exp(value: float) -> float:
    return math.exp(min(value, 700))


def _heterogeneity(q: float, df: float) -> float:
    return max(0.0, 100 * (q - df) / q) if q > 0 else 0.0


def _in_percent(effect: float, mean: float) -> float:
    return 100 * abs(effect) / mean if mean else math.nan


_OF_CHANGE = "a change in per cent against its ratio"
_CHANGED = r"(?P<result>#) (?:lower|higher|greater|increased|reduced|decreased) (?:odds|risk|hazard)"
_CHANGES = (lambda ratio: 100 * (ratio - 1), lambda ratio: 100 * (1 - ratio))
_CONVERSIONS = (
    _Conversion(
        "a ratio against its coefficient",
        rf"(?<![\w’'])[bBβ]~=~(?P<a>#){_RUN}(?:\bOR|Exp\(B\)|odds ratio(?: \(OR\))?)~=~(?P<result>#)",
        (_exp, lambda value: _exp(-value)),
    ),
    _Conversion(_OF_CHANGE, rf"{_CHANGED}[^#;()]{{0,80}}\({_RATIO}{_IS}(?P<a>#)", _CHANGES),
    _Conversion(_OF_CHANGE, rf"{_RATIO}{_IS}(?P<a>#)~\([^()]{{0,40}}\), an? {_CHANGED}", _CHANGES),
    _Conversion(
        "an R² against its correlation",
        rf"(?<![\w’'])r~=~(?P<a>#){_RUN}(?<!mean )\b[rR][²2]~=~(?P<result>#)",
        (lambda r: r * r,),
    ),
    _Conversion(
        "an effect size against its test statistic",
        rf"[Nn]~=~(?P<b>#)\)~=~(?P<a>#){_RUN}(?:Cram[eé]r[’']?s )?(?<!\w)[Vφϕ]~=~(?P<result>#)",
        # Cramér's V divides by the table's shorter side, less one.
        tuple(lambda chi, n, side=side: math.sqrt(max(chi, 0) / (max(n, 1) * side)) for side in range(1, 5)),
    ),
    _Conversion(
        "an I² against its Q",
        rf"\b(?:Q|[Cc]hi[²2])~=~(?P<a>#)[,;]~df~=~(?P<b>#){_RUN}\bI[²2]~=~(?P<result>#)",
        (_heterogeneity, lambda q, df: _heterogeneity(q, df) / 100),
    ),
    _Conversion(
        "an effect against the mean that it is a share of",
        r"(?<!to )(?<!to \$)(?P<a>#)(?: \w+){0,2},? (?:or|an?) (?P<result>#)(?: increase| decrease)?"
        r" (?:of|relative to|over) the (?:control|baseline|sample)(?: group)? mean of \$?(?P<b>#)",
        # The effect may be in percentage points, and the mean a share.
        (_in_percent, lambda effect, mean: _in_percent(effect, mean) / 100),
    ),
    _Conversion(
        "a result against its written-out terms",
        r"(?P<result>#) \(=~(?P<a>#)~[/÷]~(?P<b>#)\)",
        (lambda a, b: a / b if b else math.nan, lambda a, b: 100 * a / b if b else math.nan),
    ),
    _Conversion(
        "an F1 against its precision and recall",
        rf"(?i)\bprecision{_IS}(?P<a>#),?(?: and)?(?: a)? recall{_IS}(?P<b>#),?(?: and)?(?: an)?"
        rf" F[1₁](?:[- ]score)?{_IS}(?P<result>#)",
        (lambda a, b: 2 * a * b / (a + b) if a + b > 0 else 0.0,),
    ),
)
_PATTERNS = [(pattern(conversion.text), conversion) for conversion in _CONVERSIONS]


def conversion_verdicts(sentence: Sentence) -> Iterator[Verdict]:
    for found, conversion in _PATTERNS:
        for match in found.finditer(sentence.shape):
            inputs = tuple(sentence.slots[match.start(name)] for name in "ab" if name in found.groupindex)
            result = sentence.slots[match.start("result")]
            if not result.bound and (result.percent or conversion.kind != _OF_CHANGE):
                yield _verdict(conversion, result, inputs)


def _verdict(conversion: _Conversion, result: Printed, inputs: tuple[Printed, ...]) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return [over_corners(form, *(number.range(cut) for number in inputs)) for form in conversion.forms]

    return Verdict(conversion.kind, result, inputs, allowed, failure="doubtful")
