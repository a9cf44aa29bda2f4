"""A sentence's differences and products."""

import itertools
import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.relations import Verdict, difference, total
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.text import SLOT, Sentence, pattern

_DIFFERENCE = pattern(
    r"(?i)(?:\b(?:difference|gap|increase|decrease|rise|fall|drop|change|gain|improvement|reduction|margin)(?: "
    r"in [\w ]{1,20}?)?~(?:of|=|was|is|:|,)|\bdifference(?= )|Δ\w*~=)~(?P<value>#)"
    r"|(?P<before>#) (?:percentage )?points? (?:higher|lower|more|less|apart|above|below)"
    r"|(?P<compound>#)[- ](?:percentage[- ])?point (?:gap|difference)"
    r"|\bby (?P<by>#) (?:\w+ )?points?\b|\(\+(?P<signed>#)(?: ?(?:pp|points?))?\)"
)
_LABELS = pattern(r"(?i)\b(?:models?|columns?|stud(?:y|ies)|experiments?|waves?) \(?#\)?(?: (?:and|to) \(?#)?")
_OVER_BASELINE = pattern(r"(?i)\b(?:outperform\w*|surpass\w*|beat\w*|above|below) [^#,;()]{0,40}\(#\)")
_MAY_BE_RELATIVE = re.compile(r"(?i)gain|improvement|reduction|margin")
_POINTS = pattern(r"#[ -](?:percentage[ -]points?|pp)\b")
_SIDES = re.compile(r"(?i)\b(vs|versus|compared|against|than|from|and|while|whereas|but)\b")
_NOT_PLAIN = re.compile(
    r"(?i)adjust|relative|standardi[sz]ed|median|respectively|regress|control(?:ling|led) for|log\b|weighted|scale|rang"
)
_FACTOR = r"#(?: ?\([^()#]*\))?(?: [\w-]+){0,3}?"
_PRODUCT = pattern(
    rf"(?P<parts>(?:{_FACTOR}~[×x*]~)+{_FACTOR})(?:~=~(?P<total>#)|[^#.;]{{0,70}}?(?P<cells>#)"
    r" (?:\w+ )?(?:conditions|cells|profiles|combinations|vignettes))"
)
_YIELD = pattern(
    r"(?i)\b(?:yield\w*|giv\w+|gave|generat\w+|produc\w+|result\w* in|for a "
    r"total of|total\w*|making)(?: a total of| of)? (?P<total>#)"
)
_CROSSED = re.compile(r"(?i)\b(each|every|per|times|all)\b")
#: "40 times across 12 studies" may be 40 in all.
_SPREAD_OVER = re.compile(r"(?i)\btimes (?:across|among|in) (?!each|every)")
_INEXACT = re.compile(
    r"(?i)exclu|after|missing|usable|valid|about|approximately|nearly|"
    r"over\b|up to|at least|average|remaining|plus|additional"
)
_MOST_FACTORS = 8
#: A sentence with more numbers than this is a list.
_MOST_NUMBERS = 40


def arithmetic_verdicts(sentence: Sentence, statements: list[Statement]) -> Iterator[Verdict]:
    if 1 < len(sentence.numbers) <= _MOST_NUMBERS:
        differences = list(_differences(sentence, statements)) or _in_points(sentence, statements)
        yield from (*differences, *_products(sentence))


def _in_points(sentence: Sentence, statements: list[Statement]) -> list[Verdict]:
    """A sentence with one number in percentage points and two percentages gives a difference and its two sides."""
    stated = [sentence.slots[match.start()] for match in _POINTS.finditer(sentence.shape)]
    shares = [s.estimate for s in statements if s.estimate and s.estimate.percent and not s.estimate.bound]
    if len(stated) != 1 or len(shares) != 2 or shares[0].step != shares[1].step or _NOT_PLAIN.search(sentence.text):
        return []
    verdict = difference(stated[0], *shares)._replace(failure="doubtful")
    # One that is far off is more likely the difference of something else.
    gap = abs(shares[0].value - shares[1].value)
    return [verdict] if verdict.holds() or gap / 4 < abs(stated[0].value) < 4 * gap else []


def _differences(sentence: Sentence, statements: list[Statement]) -> Iterator[Verdict]:
    stated = list(_DIFFERENCE.finditer(sentence.shape))
    if len(stated) != 1 or _NOT_PLAIN.search(sentence.text):
        return
    printed = sentence.slots[stated[0].start(stated[0].lastgroup or 0)]
    labels = {sentence.slots.get(i) for match in _LABELS.finditer(sentence.shape) for i in range(*match.span())}
    others = [s for s in statements if s.estimate and s.estimate not in (printed, *labels) and not s.estimate.is_word]
    means = [s.estimate for s in others if s.estimate and (s.estimate.step < 1) == (printed.step < 1)]
    if len(means) == 2 and _OVER_BASELINE.search(sentence.shape) and means[0].step == means[1].step == printed.step:
        # The gain may stand between its two scores. One that is far off is that over another baseline.
        verdict, gap = difference(printed, *means), abs(means[0].value - means[1].value)
        if not printed.percent and gap / 4 < abs(printed.value) < 4 * gap:
            yield verdict._replace(failure="doubtful")
        return
    if len(means) != 2 or means[0].percent != means[1].percent or means[0].step != means[1].step:
        return
    # A number with many more decimals than the two is something else, such as their p-value.
    if printed.digits > means[0].digits + 1:
        return
    # An "increase of 5%" may be relative, and a "difference" between two percentages seldom is.
    if printed.percent and not (means[0].percent and re.match(r"(?i)difference|gap", stated[0][0])):
        return
    first, second = (mean.start for mean in means)
    between = sentence.text[first - sentence.start : second - sentence.start]
    # A list of differences has the stated one first, and no word that sets the other two against each other.
    is_list = printed.start < first and not re.search(
        r"(?i)\b(vs|versus|compared|against|from|M ?=)", sentence.text[printed.start - sentence.start :]
    )
    if not is_list and not first < printed.start < second and (_SIDES.search(between) or " to " in between):
        # Points "higher" may be an estimate from a model, beside two raw means.
        is_sure = stated[0]["value"] and not printed.percent and not _MAY_BE_RELATIVE.match(stated[0][0])
        yield difference(printed, *means)._replace(failure="differing" if is_sure else "doubtful")


def _products(sentence: Sentence) -> Iterator[Verdict]:
    shape = sentence.shape
    for match in _PRODUCT.finditer(shape):
        parts = [sentence.slots[i] for i in range(*match.span("parts")) if shape[i] == SLOT]
        stated = sentence.slots[match.start("total" if match["total"] else "cells")]
        if all(number.is_count for number in (*parts, stated)) and not re.search(
            r"(?i)fraction|subset|\bof the\b|sampl|drew|[+−/]", match[0] + shape[: match.start()][-2:]
        ):
            yield total(stated, math.prod(part.value for part in parts), parts)
            return
    found = _YIELD.search(shape)
    if not found or _INEXACT.search(sentence.text) or not (stated := sentence.slots[found.start("total")]).is_count:
        return
    parts = [
        n
        for n in sentence.numbers
        if n.start < stated.start and n.is_count and n.value > 1 and not 1900 < n.value < 2100
    ]
    if len(parts) == 1 and parts[0].value < 64 and re.search(f"{SLOT} (binary|two-level) ", shape):
        yield total(stated, 2 ** parts[0].value, parts)
    elif (
        2 <= len(parts) <= _MOST_FACTORS
        and _CROSSED.search(shape[: found.start()])
        and stated.value > max(p.value for p in parts)
    ):
        subsets = [some for count in range(len(parts), 1, -1) for some in itertools.combinations(parts, count)]
        products = {math.prod(part.value for part in some): some for some in subsets[::-1]}
        # The sentence may leave a factor to the reader, as "per setting" does.
        may_lack = re.search(r"(?i)\b(per|every|in each|for each) [a-z]", shape[: found.start()])
        if stated.value in products:
            yield total(stated, stated.value, products[stated.value])
        elif stated.value != sum(p.value for p in parts) and not (
            may_lack and any(stated.value % p == 0 for p in products)
        ):
            # Only a word such as "yielding" says that the last number comes from the others.
            is_derived = re.match(r"(?i)yield|result|for a total|total", found[0])
            verdict = total(stated, math.prod(part.value for part in parts), parts)
            yield verdict if is_derived and not _SPREAD_OVER.search(shape) else verdict._replace(failure="unchecked")
