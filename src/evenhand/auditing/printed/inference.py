"""A statement's numbers against each other: tests, errors, intervals, p-values and stars."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from scipy import special

from evenhand.auditing.printed.numbers import Printed
from evenhand.auditing.printed.relations import Range, Verdict, centre, over_corners, quotient, size, within
from evenhand.auditing.printed.statements import Statement, Test

#: Degrees of freedom that are not stated may be anything from the first of these to the last.
UNKNOWN_DF = (3.0, 4.0, 6.0, 10.0, 20.0, 50.0, 1e9)
ONE_SIDED = re.compile(r"(?i)one[- ](?:sided|tailed)|1-tailed|(?<!non-)\bdirectional")

_ADJUSTED = re.compile(
    r"(?i)bonferroni|holm|tukey|fdr|benjamini|(?<!un)(?:adjusted|corrected)|p_?adj|greenhouse|huynh|scheff|dunnett"
)
_RESAMPLED = re.compile(r"(?i)bootstrap|permut|exact|credible|posterior|profile|wilson|CrI|IQR|quartile|\brange")
_RATIO = re.compile(r"\b(?:a?OR|a?HR|RR|IRR)\b|(?i:(?:odds|hazard|risk|rate) ratio|relative risk)")
_MEAN = re.compile(
    r"(?i)(?:\bM\w{0,8} ?=|\b(?:mean|average)d?\b(?! (?:diff|effect|change|marginal|treat)))[^\d]{0,40}$"
)
_DOWNWARD = re.compile(
    r"(?i)\b(lower|less|fewer|below|decreas\w+|reduc\w+|declin\w+|drop\w*|fell|penal\w+|smaller|loss)\b"
)
_LEGEND = re.compile(r"(?<![\w*∗])([*∗]{1,3}) ?:?\s?(?:p|P|significant at(?: the)?)\s?[<≤]?\s?(0?[.,]\d+|\d+(?= ?%))")
#: Without a legend, the most that each number of stars means in any common convention.
_LOOSEST_STARS = {1: 0.1, 2: 0.05, 3: 0.01}


def statement_verdicts(statement: Statement, one_sided_elsewhere: bool) -> Iterator[Verdict]:
    impossible = [verdict for verdict in _possible(statement) if not verdict.holds()]
    if impossible:
        yield from impossible
        return
    checks = _Checks(statement, one_sided_elsewhere)
    yield from (*checks.test(), *checks.interval(), *checks.error(), *checks.stars())


def _possible(s: Statement) -> Iterator[Verdict]:
    # A whole number after "p =" is more likely a count of parameters.
    if s.p and s.p.step < 1 and not s.p.percent:
        exact = replace(s.p, step=0.0, bound="")
        yield within(exact, "a p-value that cannot be", math.ulp(0) if s.p.bound == "<" else 0, 1)
    if s.error and (not s.heads or re.search(r"(?i)standard err|\bSE\b", s.note + s.caption) or s.test or s.p):
        yield within(replace(s.error, step=0.0), "a standard error below zero", 0, math.inf)
    if s.test and (s.test.df or s.p) and s.test.name in ("r", "F", "χ²"):
        limits = (-1, 1) if s.test.name == "r" else (0, math.inf)
        yield within(replace(s.test.value, step=0.0, bound=""), f"a value of {s.test.name} that cannot be", *limits)


def _two_sided(statistic: float, df: float) -> float:
    return 2 * float(special.stdtr(df, -statistic))


def _critical(df: float, level: float) -> float:
    return float(special.stdtrit(df, (1 + level) / 2))


class _Checks:
    def __init__(self, statement: Statement, one_sided_elsewhere: bool) -> None:
        self.s, sentence = statement, statement.sentence
        self.words = f"{statement.heads} {statement.caption} {statement.note}" if statement.heads else sentence.text
        self._one_sided, self._one_sided_elsewhere = bool(ONE_SIDED.search(self.words)), one_sided_elsewhere
        self._is_ratio, self._is_plain = bool(_RATIO.search(self.words)), not _RESAMPLED.search(self.words)
        before = sentence.text[: statement.estimate.start - sentence.start] if statement.estimate else ""
        # The test beside a mean is seldom a test that it is zero.
        self._is_effect = bool(statement.estimate) and not _MEAN.search(statement.heads or before)
        self._levels = (
            (statement.level.value / 100,) if statement.level and statement.level.value < 100 else (0.9, 0.95, 0.99)
        )
        stated = statement.test.df if statement.test and statement.test.name == "t" else ()
        is_normal = statement.test and statement.test.name == "z"
        self._df = (1e9,) if is_normal else tuple(max(0.5, df) for df in stated[0].range()) if stated else UNKNOWN_DF

    def test(self) -> Iterator[Verdict]:
        s = self.s
        tail = self._tail(s.test) if s.test else None
        if s.test and tail and s.p:
            yield self._p_value(
                "a test statistic against its p-value", (s.test.value, *s.test.df), tail, s.test.name in "tzr"
            )
        elif s.test and tail and s.says_not_significant:
            value = s.test.value
            note = "It is called not significant."
            yield Verdict(
                "a test statistic against its p-value",
                value,
                s.test.df,
                lambda cut: [value.range() if tail(cut)[1] > 0.05 else (math.nan,) * 2],
                note,
            )

    def interval(self) -> Iterator[Verdict]:
        s, low, high = self.s, self.s.low, self.s.high
        if not (low and high and s.estimate) or not (
            s.is_labelled or (low.step < 1 and high.step < 1 and s.estimate.step < 1)
        ):
            return
        if s.estimate.is_word or (s.estimate.step == 1 and low.step < 1 and not s.heads and not s.rivals):
            return
        is_unsigned = bool(_DOWNWARD.search(self.words))

        def ends(cut: bool) -> list[Range]:
            least, most = min(low.range(cut)[0], high.range(cut)[0]), max(low.range(cut)[1], high.range(cut)[1])
            return [(least, most), *[(-most, -least)] * is_unsigned]

        kind = "an estimate outside its own interval"
        verdicts = [
            Verdict(kind, each, (low, high), ends)
            for each in (s.estimate, *(r for r in s.rivals[::-1] if r.step == s.estimate.step))
        ]
        fitting = next((verdict for verdict in verdicts if verdict.holds()), verdicts[0])
        yield fitting
        if fitting is not verdicts[0] or not fitting.holds() or not self._is_plain or not s.is_labelled:
            return
        if s.p and self._is_effect and not s.error and not s.test and (low.value > 0 or not self._is_ratio):
            yield self._p_value("an interval against its p-value", (low, high), self._interval_tail, True)

    def error(self) -> Iterator[Verdict]:
        s, estimate, error = self.s, self.s.estimate, self.s.error
        if not (estimate and error) or self._is_ratio or error.value < 0 or estimate.is_word:
            return

        def ratio(cut: bool) -> Range:
            return quotient(size(estimate.range(cut)), error.range(cut))

        if s.test and s.test.name in "tz" and self._is_effect:
            yield Verdict(
                "a test statistic against its estimate and error",
                s.test.value,
                (estimate, error),
                lambda cut: [ratio(cut), (-ratio(cut)[1], -ratio(cut)[0])],
            )
        elif s.p and self._is_effect and self._is_plain and not s.test:
            yield self._p_value(
                "an estimate and its error against its p-value", (estimate, error), self._error_tail, True
            )
        if (low := s.low) and (high := s.high) and self._is_plain and (s.is_labelled or s.heads):
            criticals = [_critical(df, level) for df in self._extremes for level in self._levels]

            def errors(cut: bool) -> list[Range]:
                width = size(over_corners(lambda a, b: (b - a) / 2, low.range(cut), high.range(cut)))
                # Authors often take 1.96 or 2, whatever the degrees of freedom.
                return [quotient(width, (min(*criticals, _critical(1e9, self._levels[0])), max(*criticals, 2.0)))]

            yield Verdict("a standard error against its interval", error, (low, high), errors)
            if not _DOWNWARD.search(self.words):
                yield centre(estimate, low, high)

    def stars(self) -> Iterator[Verdict]:
        s, estimate = self.s, self.s.estimate
        stars = max((each.stars for each in (estimate, s.error, s.p, s.test and s.test.value) if each), default=0)
        if not estimate or not (stars or s.uses_stars) or self._is_ratio or not self._is_effect:
            return
        legend = {
            len(marks): float(text.replace(",", ".")) for marks, text in _LEGEND.findall(s.note or s.sentence.text)
        }
        legend = {count: level / 100 if level >= 1 else level for count, level in legend.items()}
        most = legend.get(stars, _LOOSEST_STARS.get(stars, 1.0))
        least = 0.0 if _ADJUSTED.search(self.words.replace("Adjusted R", "")) else legend.get(stars + 1, 0.0)
        inputs: tuple[Printed, ...]
        tail: Callable[[bool], Range]
        if p := s.p:
            inputs, tail = (p,), p.range
        elif s.test and (of_test := self._tail(s.test)):
            inputs, tail = (s.test.value,), of_test
        elif (error := s.error) and error.value > 0:
            inputs = (error,)
            tail = self._error_tail
        else:
            return

        def allowed(cut: bool) -> list[Range]:
            low, high = tail(cut)
            return [estimate.range()] if low / (1 + self._one_sided) <= most and high >= least else []

        low, high = tail(False)
        note = (
            f"With {stars} stars p is from {least:g} to {most:g}, and these "
            f"numbers give {max(low, 0):.2g} to {min(high, 1):.2g}."
        )
        yield Verdict("an estimate against its stars", estimate, inputs, allowed, note)

    @property
    def _extremes(self) -> Range:
        return self._df[0], self._df[-1]

    def _tail(self, test: Test) -> Callable[[bool], Range] | None:
        """The range of the p-value that a test gives, two-sided where it has sides."""
        degrees = [(max(0.5, df.range()[0]), df.range()[1]) if df.step < 1 else (df.value, df.value) for df in test.df]
        function: Callable[..., float] = _two_sided
        if test.name == "z" or (test.name == "t" and not degrees):
            degrees = [self._extremes]
        elif len(degrees) != 1 + (test.name == "F") or min(min(degrees)) <= 0:
            return None
        elif test.name == "r":
            function = lambda r, df: _two_sided(r * math.sqrt(df / (1 - r * r)), df) if r < 1 else 0.0  # noqa: E731
        elif test.name == "F":
            function = lambda f, df1, df2: float(special.fdtrc(df1, df2, f)) if f < math.inf else 0.0  # noqa: E731
        elif test.name == "χ²":
            function = lambda x, df: float(special.chdtrc(df, x))  # noqa: E731

        def tail(cut: bool) -> Range:
            value = test.value
            is_below = value.bound == "<" and value.value > 0
            return over_corners(function, (0.0, value.value) if is_below else size(value.range(cut)), *degrees)

        return tail

    def _error_tail(self, cut: bool) -> Range:
        assert self.s.estimate and self.s.error
        statistic = quotient(size(self.s.estimate.range(cut)), self.s.error.range(cut))
        return over_corners(_two_sided, statistic, self._extremes)

    def _interval_tail(self, cut: bool) -> Range:
        assert self.s.low and self.s.high
        scale = (lambda x: math.log(max(x, 1e-12))) if self._is_ratio else float
        ends = [tuple(map(scale, end.range(cut))) for end in (self.s.low, self.s.high)]
        middle, half = (size(over_corners(lambda a, b, sign=sign: (b + sign * a) / 2, *ends)) for sign in (1, -1))  # type: ignore[arg-type]
        found = [
            _two_sided(multiple * _critical(df, level), df)
            for multiple in quotient(middle, half)
            for df in self._df
            for level in self._levels
        ]
        return min(found), max(found)

    def _p_value(
        self, kind: str, inputs: tuple[Printed, ...], tail: Callable[[bool], Range], has_sides: bool
    ) -> Verdict:
        assert self.s.p is not None
        is_adjusted = bool(_ADJUSTED.search(self.words))

        def allowed(halved: bool, cut: bool) -> list[Range]:
            low, high = tail(cut)
            halves = [(low / 2, high / 2), *[(1 - high / 2, 1 - low / 2)] * self._one_sided] * (halved and has_sides)
            return [(low, 1.0 if is_adjusted else high), *halves]

        verdict = Verdict(kind, self.s.p, inputs, functools.partial(allowed, self._one_sided))
        as_one_sided = Verdict(
            kind, self.s.p, inputs, functools.partial(allowed, True), "It agrees as a one-sided test."
        )
        if verdict.holds() or not as_one_sided.holds():
            return verdict
        return (
            as_one_sided if self._one_sided_elsewhere else verdict._replace(note="It would agree as a one-sided test.")
        )
