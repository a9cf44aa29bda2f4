"""A test statistic against its estimate and its standard error, in size and in sign."""

from collections.abc import Iterator

from evenhand.auditing.consistency.distributions import ratio_of
from evenhand.auditing.consistency.relations import Reading, Verdict, either_sign, exact
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.numbers import Range


def error_verdicts(s: Statement) -> Iterator[Verdict]:
    if not (s.estimate and s.test) or s.test.name not in ("t", "z") or s.estimate.is_word or s.test.value.bound:
        return
    if s.error and s.error.value > 0 and s.measure != "ratio" and (s.table or s.measure != "mean"):
        kind = "a test statistic against its estimate and error"
        verdict = Verdict(kind, s.test.value, (s.estimate, s.error), lambda cut: either_sign(ratio_of(s, cut)))

        def near(cut: bool) -> list[Range]:
            low, high = ratio_of(s, cut)
            return either_sign((0.98 * low, 1.02 * high))

        close = Reading(near, "doubtful", "It is off by less than 2%.")
        is_sure = s.measure == "effect" or s.table
        yield verdict._replace(otherwise=(close,), failure="differing" if is_sure else "doubtful", scope=s.scope)
    low, high = s.estimate.range()
    has_direction = not low <= s.null <= high and s.test.value.value != 0
    if has_direction and (s.measure == "effect" or (s.table and s.error and s.measure != "ratio")):
        yield from _sign(s)


def _sign(s: Statement) -> Iterator[Verdict]:
    """Many authors print a statistic without its sign, so a missing one is a fault only where others have theirs."""
    assert s.estimate and s.test
    statistic, is_negative = s.test.value, s.estimate.value < s.null
    if not is_negative and statistic.value > 0:
        return
    right = -abs(statistic.value) if is_negative else abs(statistic.value)
    yield Verdict(
        "the sign of a test statistic",
        exact(statistic),
        (s.estimate,),
        lambda cut: [(right, right)],
        "Its sign is not that of its estimate.",
        failure="doubtful",
        if_borne_out="differing" if s.table else None,
        scope=s.scope,
    )
