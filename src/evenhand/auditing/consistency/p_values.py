"""A p-value against its test, its standard error or its interval."""

import math
import re
from collections.abc import Callable, Iterator

from evenhand.auditing.consistency import distributions
from evenhand.auditing.consistency.distributions import FEW_DF, USUAL_DF, Tail
from evenhand.auditing.consistency.intervals import is_on_log_scale
from evenhand.auditing.consistency.relations import Reading, Verdict, anything, over_corners, quotient, size
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.consistency.wording import ADJUSTED, ONE_SIDED, RESAMPLED, Wording
from evenhand.auditing.findings import Status
from evenhand.auditing.numbers import Printed, Range

_OF_TEST = "a test statistic against its p-value"
_CONVENTIONAL = 0.05
_OTHER_NULL = re.compile(r"(?i)interaction|heterogeneity|trend|non-?inferiority|equivalence|\bI[²2]")


def p_value_verdicts(statement: Statement, wording: Wording) -> Iterator[Verdict]:
    s, test = statement, statement.test
    tail = distributions.test_tail(test, USUAL_DF) if test else None
    if test and tail and s.says_not_significant and tail(False)[1] < _CONVENTIONAL:
        status: Status = "differing" if wording.nearness(ADJUSTED, s) == "nowhere" else "doubtful"
        yield Verdict(_OF_TEST, test.value, test.df, lambda cut: [], "It is called not significant.", failure=status)
    elif test and tail and s.says_not_significant:
        yield Verdict(_OF_TEST, test.value, test.df, anything, "It is called not significant.")
    if not s.p or s.p.percent or s.p.value > 1:
        return
    if test and tail:
        inputs = (test.value, *test.df)
        yield _verdict(_OF_TEST, s, inputs, lambda df: distributions.test_tail(test, df) or tail, wording)
    elif test or not s.estimate or s.measure in ("mean", "R²") or s.estimate.is_word or _tests_another_null(s):
        return
    elif s.error and s.error.value > 0 and s.measure != "ratio":
        kind = "an estimate and its error against its p-value"
        verdict = _verdict(kind, s, (s.estimate, s.error), lambda df: distributions.error_tail(s, df), wording)
        yield verdict if s.measure or s.table else verdict._replace(failure="doubtful")
    elif s.low and s.high and s.is_labelled and not s.is_loose and s.measure not in ("eta", "partial eta"):
        yield _of_interval(s, wording)


def _tests_another_null(s: Statement) -> bool:
    """As in "95% CI 0.65 to 0.98; P = 0.64 for interaction". The words must stand with the p-value itself."""
    assert s.p is not None
    start = max((part.end for part in s.parts.values() if part.end <= s.p.start), default=s.p.start)
    before, after = s.sentence.between(start, s.p.start), s.sentence.between(s.p.end, s.p.end + 30)
    return not s.table and bool(_OTHER_NULL.search(before) or (after[:5] == " for " and _OTHER_NULL.search(after)))


def _of_interval(s: Statement, wording: Wording) -> Verdict:
    """The p-value may come from another test than the interval does, so only a wide gap is a sure fault."""
    assert s.low and s.high and s.p
    verdict = _verdict("an interval against its p-value", s, (s.low, s.high), lambda df: interval_tail(s, df), wording)
    tail = interval_tail(s, USUAL_DF)

    def near(cut: bool) -> list[Range]:
        low, high = tail(cut)
        return [(low**1.3 / 1.1, high**0.75 * 1.1)]

    close = Reading(near, "unchecked", "It is near what the interval gives, and may come from another test.")
    is_known = s.measure in ("ratio", "effect", "d", "r")
    others = [reading for reading in verdict.otherwise if reading.status == "unchecked"]
    return verdict._replace(
        otherwise=(*others, close),
        failure="doubtful" if is_known else "unchecked",
        if_borne_out="differing" if s.table else "doubtful",
    )


def interval_tail(s: Statement, unstated: Range) -> Tail:
    low, high = s.low, s.high
    assert low and high
    scale = (lambda x: math.log(max(x, 1e-12))) if is_on_log_scale(s) else float

    def tail(cut: bool) -> Range:
        ends = [(scale(end.range(cut)[0]), scale(end.range(cut)[1])) for end in (low, high)]
        middle = size(over_corners(lambda a, b: (a + b) / 2 - s.null, *ends))
        half = size(over_corners(lambda a, b: (b - a) / 2, *ends))
        found = [
            distributions.two_sided(multiple * distributions.critical(df, s.level or 0.95), df)
            for multiple in quotient(middle, half)
            for df in unstated
        ]
        return min(found), max(found)

    return tail


def _verdict(
    kind: str, s: Statement, inputs: tuple[Printed, ...], tail_for: Callable[[Range], Tail], wording: Wording
) -> Verdict:
    assert s.p is not None
    tail, with_few = tail_for(USUAL_DF), tail_for(FEW_DF)
    has_sides = not s.test or s.test.name in ("t", "z", "r")
    one_sided, adjusted, resampled = (wording.nearness(words, s) for words in (ONE_SIDED, ADJUSTED, RESAMPLED))

    def halved(cut: bool) -> list[Range]:
        low, high = tail(cut)
        return [(low / 2, high / 2), (1 - high / 2, 1 - low / 2)] if has_sides else []

    def allowed(cut: bool) -> list[Range]:
        return [tail(cut), *(halved(cut) if one_sided == "clause" else [])]

    readings = []
    if adjusted == "clause":
        readings.append(Reading(lambda cut: [(tail(cut)[0], 1.0)], "unchecked", "An adjusted p-value may be larger."))
    if resampled == "clause" and not s.test:
        readings.append(Reading(anything, "unchecked", "The p-value may come from resampling."))
    readings.append(Reading(lambda cut: [with_few(cut)], "doubtful", "It fits only with few degrees of freedom."))
    if one_sided == "nowhere":
        readings.append(Reading(lambda cut: halved(cut)[:1], "differing", "It would agree as a one-sided test."))
    else:
        readings.append(Reading(halved, "doubtful", "It agrees only as a one-sided test."))
    if one_sided in ("clause", "nearby") and not has_sides:
        readings.append(Reading(anything, "doubtful", "It fits only as a test of equivalence."))
    if adjusted in ("nearby", "document"):
        readings.append(Reading(lambda cut: [(tail(cut)[0], 1.0)], "doubtful", "It fits only as an adjusted p-value."))
    if resampled in (("clause", "nearby") if s.test else ("nearby", "document")):
        readings.append(Reading(anything, "doubtful", "It fits only if the p-value comes from resampling."))
    return Verdict(kind, s.p, inputs, allowed, otherwise=tuple(readings), scope=s.scope)
