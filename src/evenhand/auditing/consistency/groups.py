"""A sentence's two means, against the word that compares them and against Cohen's d."""

import math
import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.relations import Verdict, either_sign, over_corners, quotient, size
from evenhand.auditing.consistency.statements import Statement, Test
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_MEAN = pattern(r"\b(?:M\w{0,14}|[Mm]ean)~=~(?P<mean>#)(?: ?[\w%]{1,8})?~[,;(]~SD~=~(?P<deviation>#)")
_COMPARED = re.compile(r"(?i)\b(?:(?P<up>higher|greater|larger)|lower|smaller)\b")


def group_verdicts(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Verdict]:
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


def _gap(one: Printed, other: Printed, cut: bool) -> Range:
    return size(over_corners(lambda a, b: a - b, one.range(cut), other.range(cut)))
