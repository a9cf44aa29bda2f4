"""An interval against its estimate and its standard error."""

import math
import re
from collections.abc import Callable, Iterator

from evenhand.auditing.consistency.distributions import FEW_DF, NORMAL, USUAL_DF, critical, degrees_of
from evenhand.auditing.consistency.relations import (
    Reading,
    Verdict,
    anything,
    either_sign,
    exact,
    over_corners,
    overlap,
    quotient,
    size,
)
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.consistency.wording import DOWNWARD, RESAMPLED, Wording
from evenhand.auditing.findings import Status
from evenhand.auditing.numbers import Printed, Range

#: As a share of an interval's width: how far from its middle the usual exact methods leave an estimate.
_SLIGHT = 0.04
_LOPSIDED = re.compile(
    r"(?i)median|proportion|prevalence|probabilit|share|\brates?\b|incidence|survival|sensitivity|specificity|accuracy"
    r"|\b(?:AUC|ICC|months|needed|times|fold)\b|kappa|reliab|indirect|variance"
)
_QUARTILES = re.compile(r"\bIQR\b|(?i:quartile range)")
#: A product of two effects, whose interval is nearly always resampled.
_INDIRECT = re.compile(r"(?i)\bindirect\b")


def interval_verdicts(s: Statement, wording: Wording) -> Iterator[Verdict]:
    if not (s.estimate and s.low and s.high) or s.estimate.is_word:
        return
    if s.high.percent and not s.estimate.percent and not s.table:
        return
    # Only decimals alike make an unnamed pair an interval, and not a range or a citation.
    if not s.is_labelled and not (s.low.digits and s.high.digits and s.estimate.digits):
        return
    if s.estimate.step > 10 * s.low.step or (s.estimate.step > s.low.step and not s.measure and not s.table):
        return
    if s.is_labelled and s.low.digits and s.low.value > s.high.value > 0 and not DOWNWARD.search(s.words):
        yield _in_order(s.low, s.high)._replace(scope=s.scope)
    inside = _inside(s)
    yield inside
    if not inside.holds():
        return
    is_sure = s.is_labelled and not s.is_loose
    if s.measure not in ("eta", "partial eta", "R²") and not s.estimate.bound:
        centred = _centred(s, wording)
        if is_sure:
            yield centred
        elif s.estimate.step == s.low.step and (s.is_labelled or (s.table and not _QUARTILES.search(s.words))):
            # Only the others like it can show that this pair is an interval around this estimate.
            kind = f"{centred.kind}, where the pair may be something else"
            yield centred._replace(kind=kind, failure="unchecked", if_borne_out=centred.if_borne_out and "doubtful")
    if is_sure and s.error and s.error.value > 0 and not is_on_log_scale(s):
        yield _width(s, wording)


def _in_order(low: Printed, high: Printed) -> Verdict:
    kind, note = "the order of an interval's ends", "It is above the upper end, or has lost its minus sign."
    return Verdict(kind, low, (high,), lambda cut: [(-math.inf, high.value)], note, failure="doubtful")


def is_on_log_scale(s: Statement) -> bool:
    """A ratio is. So is an unnamed estimate that is central on that scale alone."""
    assert s.low and s.high
    if s.low.value <= 0 or s.high.value <= 0 or not s.estimate or s.measure not in ("ratio", ""):
        return False
    fits = [overlap(s.estimate.range(), _middle(s, *scale, False)) for scale in (_LOG, _PLAIN)]
    return s.measure == "ratio" or fits == [True, False]


def _ends(s: Statement, cut: bool) -> Range:
    assert s.low and s.high
    low, high = sorted((s.low, s.high), key=lambda end: end.value)
    return low.range(cut)[0], high.range(cut)[1]


def _is_unsigned(s: Statement) -> bool:
    """In "0.4 points lower (−0.7 to −0.1)", the word is the estimate's sign."""
    assert s.low and s.high
    is_negative = min(s.low.value, s.high.value) < 0
    return is_negative and not s.table and s.measure in ("", "mean") and bool(DOWNWARD.search(s.words))


def _inside(s: Statement) -> Verdict:
    assert s.estimate and s.low and s.high

    # Rounding keeps the order of numbers that are rounded alike.
    step = s.estimate.step
    are_alike = step == s.low.step == s.high.step
    printed = min(s.low.value, s.high.value), max(s.low.value, s.high.value)

    def allowed(cut: bool) -> list[Range]:
        ends = printed if are_alike else _ends(s, cut)
        return either_sign(ends) if _is_unsigned(s) else [ends]

    def rounded_apart(cut: bool) -> list[Range]:
        return [(low - 1.01 * step, high + 1.01 * step) for low, high in allowed(cut)]

    readings = [Reading(rounded_apart, "doubtful", "It is outside by one in its last digit.")] if are_alike else []
    if any(overlap(rival.range(), _ends(s, False)) and rival.step == s.low.step for rival in s.rivals):
        is_named = s.measure not in ("", "mean") and not s.is_loose
        note = "The interval may be that of another number."
        readings.append(Reading(anything, "doubtful" if is_named else "unchecked", note))
    if s.measure == "ratio" and s.estimate.value > 0:
        note = "The interval may be that of its logarithm."
        readings.append(Reading(lambda cut: [over_corners(_exp, _ends(s, cut))], "doubtful", note))
    # The more signs there are that the two belong together, the surer is a misfit.
    signs = [not s.is_loose, s.estimate.step in (s.low.step, s.high.step), bool(s.measure or s.table)]
    failures: tuple[Status, ...] = ("unchecked", "doubtful", "differing", "differing")
    return Verdict(
        "an estimate outside its own interval",
        exact(s.estimate) if are_alike and not s.estimate.bound else s.estimate,
        (s.low, s.high),
        allowed,
        otherwise=tuple(readings),
        failure=failures[sum(signs)],
        scope=s.scope,
    )


def _exp(value: float) -> float:
    return math.exp(min(value, 700))


Scale = tuple[Callable[[float], float], Callable[[float], float]]
_PLAIN: Scale = (float, float)
_LOG: Scale = (lambda value: math.log(max(value, 1e-12)), _exp)
_FISHER: Scale = (lambda value: math.atanh(max(-0.999999, min(0.999999, value))), math.tanh)


def _middle(s: Statement, there: Callable[[float], float], back: Callable[[float], float], cut: bool) -> Range:
    assert s.low and s.high
    return over_corners(lambda a, b: back((there(a) + there(b)) / 2), s.low.range(cut), s.high.range(cut))


def _centred(s: Statement, wording: Wording) -> Verdict:
    estimate, low, high = s.estimate, s.low, s.high
    assert estimate and low and high
    scales = [_LOG] if is_on_log_scale(s) else [_FISHER, _PLAIN] if s.measure == "r" else [_PLAIN]

    def allowed(cut: bool) -> list[Range]:
        middles = [_middle(s, *scale, cut) for scale in scales]
        return [each for middle in middles for each in either_sign(middle)] if _is_unsigned(s) else middles

    def near(cut: bool) -> list[Range]:
        there, back = scales[0]
        slack = _SLIGHT * abs(there(high.value) - there(low.value))
        return [(back(there(least) - slack), back(there(most) + slack)) for least, most in allowed(cut)]

    readings = [Reading(near, "unchecked", "It is near the middle of its interval.")]
    if wording.nearness(RESAMPLED, s) == "clause":
        readings.append(Reading(anything, "unchecked", "An interval of this kind need not be symmetric."))
    if scales == [_LOG]:
        readings.append(
            Reading(lambda cut: [_middle(s, *_PLAIN, cut)], "unchecked", "It is central without logarithms.")
        )
    if scales == [_PLAIN] and low.value > 0 and estimate.figures > 1:
        readings.append(
            Reading(lambda cut: [_middle(s, *_LOG, cut)], "unchecked", "It is central as a ratio would be.")
        )
    # The intervals of shares, medians and other bounded quantities are seldom symmetric.
    is_known = s.measure in ("ratio", "effect", "d", "r") or s.error or low.value < 0
    is_known = is_known and not re.search(r"(?i)\bmedian\b", s.stub) and not _INDIRECT.search(s.stub or s.words)
    is_bounded = estimate.percent or bool(_LOPSIDED.search(s.words))
    if_borne_out: Status | None = "doubtful" if is_known or s.table or not is_bounded else None
    return Verdict(
        "an estimate against the middle of its interval",
        estimate,
        (low, high),
        allowed,
        otherwise=tuple(readings),
        failure="doubtful" if is_known else "unchecked",
        if_borne_out="differing" if is_known and s.table else if_borne_out,
        scope=s.scope,
    )


def _width(s: Statement, wording: Wording) -> Verdict:
    low, high = s.low, s.high
    assert s.error and low and high

    def errors(cut: bool, unstated: Range, levels: tuple[float, ...]) -> list[Range]:
        half = size(over_corners(lambda a, b: (b - a) / 2, low.range(cut), high.range(cut)))
        fewest = degrees_of(s, unstated)[0]
        # Authors often take 1.96 or 2, whatever the degrees of freedom.
        multiples = [(critical(NORMAL, level), max(critical(fewest, level), critical(60, level))) for level in levels]
        return [quotient(half, multiple) for multiple in multiples]

    levels = (s.level,) if s.level else (0.9, 0.95, 0.99)
    readings = [
        Reading(lambda cut: errors(cut, FEW_DF, levels), "doubtful", "It fits only with few degrees of freedom.")
    ]
    if (nearness := wording.nearness(RESAMPLED, s)) != "nowhere":
        note = "An interval from resampling or a posterior need not follow from the error."
        readings.insert(0, Reading(anything, "unchecked" if nearness == "clause" else "doubtful", note))
    return Verdict(
        "a standard error against its interval",
        s.error,
        (low, high),
        lambda cut: errors(cut, USUAL_DF, levels),
        otherwise=tuple(readings),
        scope=s.scope,
    )
