"""A sentence's counts, differences and products."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace

from evenhand.auditing.printed.numbers import SLOT, Printed, Sentence
from evenhand.auditing.printed.relations import Verdict, difference, percentage, total, within
from evenhand.auditing.printed.statements import Statement, pattern

_FRACTION = r"(?P<part>#)(?:~/~|(?: [\w-]+){0,2}? (?:out )?of (?:the |all |our )?)(?P<whole>#)"
_PERCENTAGES = [
    pattern(rf"{_FRACTION}(?P<between>(?: [^\s#(),;]+){{0,7}})~(?:\(|, or |,|=|\t)~(?P<share>#)~(?=[),;.\t]|$)"),
    pattern(rf"(?P<share>#)(?P<between>(?: [^\s#(),;]+){{0,7}})~\(~(?:n~=~)?{_FRACTION}[^#()]{{0,30}}\)"),
    pattern(
        r"\b[Oo]f (?:the |all )?(?P<whole>#)(?: [^\s#(),;]+){0,5}, (?P<part>#)"
        r"(?P<between>(?: [\w-]+){0,3})~\((?P<share>#)\)"
    ),
]
_CHANGE = re.compile(r"(?i)\b(by|increas|decreas|gain|rose|fell|improv|weighted|adjusted)")
_DIFFERENCE = pattern(
    r"(?i)(?:\b(?:difference|gap|increase|decrease|rise|fall|drop|change)(?: "
    r"in [\w ]{1,20}?)?~(?:of|=|was|is|:|,)|Δ\w*~=)~(?P<value>#)"
    r"|(?P<before>#) (?:percentage )?points? (?:higher|lower|more|less|apart)"
)
_SIDES = re.compile(r"(?i)\b(vs|versus|compared|against|than|from|and|while|whereas|but)\b")
_NOT_PLAIN = re.compile(
    r"(?i)adjust|relative|standardi[sz]ed|median|respectively|regress|control(?:ling|led) for|log\b|weighted"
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
_INEXACT = re.compile(
    r"(?i)exclu|after|missing|usable|valid|about|approximately|nearly|"
    r"over\b|up to|at least|average|remaining|plus|additional"
)
_MOST_FACTORS = 8


def arithmetic_verdicts(sentence: Sentence, statements: list[Statement]) -> Iterator[Verdict]:
    if len(sentence.numbers) > 1:
        yield from (*_percentages(sentence), *_differences(sentence, statements), *_products(sentence))


def _is_count(number: Printed) -> bool:
    return number.step == 1 and number.value >= 0 and not (number.percent or number.bound)


def _percentages(sentence: Sentence) -> Iterator[Verdict]:
    seen = set()
    for match in (match for found in _PERCENTAGES for match in found.finditer(sentence.shape)):
        part, whole, share = (sentence.at(match.start(name)) for name in ("part", "whole", "share"))
        if (
            share.percent
            and _is_count(part)
            and _is_count(whole)
            and whole.value
            and share not in seen
            and not _CHANGE.search(match["between"])
        ):
            seen.add(share)
            too_many = within(replace(part, step=0.0), "a count above its total", 0, whole.value)
            yield percentage(share, part, whole) if too_many.holds() else too_many


def _differences(sentence: Sentence, statements: list[Statement]) -> Iterator[Verdict]:
    stated = list(_DIFFERENCE.finditer(sentence.shape))
    if len(stated) != 1 or _NOT_PLAIN.search(sentence.text):
        return
    printed = sentence.at(stated[0].start("value" if stated[0]["value"] else "before"))
    others = [s for s in statements if s.estimate and s.estimate != printed and not s.estimate.is_word]
    means = [s.estimate for s in others if s.estimate and (s.estimate.step < 1) == (printed.step < 1)]
    if len(means) != 2 or printed.percent or means[0].percent != means[1].percent or means[0].step != means[1].step:
        return
    first, second = (mean.start for mean in means)
    between = sentence.text[first - sentence.start : second - sentence.start]
    # A list of differences has the stated one first, and no word that sets the other two against each other.
    is_list = printed.start < first and not re.search(
        r"(?i)\b(vs|versus|compared|against|from|M ?=)", sentence.text[printed.start - sentence.start :]
    )
    if not is_list and not first < printed.start < second and (_SIDES.search(between) or " to " in between):
        yield difference(printed, *means)


def _products(sentence: Sentence) -> Iterator[Verdict]:
    shape = sentence.shape
    for match in _PRODUCT.finditer(shape):
        parts = [sentence.at(i) for i in range(*match.span("parts")) if shape[i] == SLOT]
        stated = sentence.at(match.start("total" if match["total"] else "cells"))
        if all(map(_is_count, (*parts, stated))) and not re.search(
            r"(?i)fraction|subset|\bof the\b|sampl|drew|[+−/]", match[0] + shape[: match.start()][-2:]
        ):
            yield total(stated, math.prod(part.value for part in parts), parts)
            return
    found = _YIELD.search(shape)
    if not found or _INEXACT.search(sentence.text) or not _is_count(stated := sentence.at(found.start("total"))):
        return
    parts = [
        n
        for n in sentence.numbers
        if n.start < stated.start and _is_count(n) and n.value > 1 and not 1900 < n.value < 2100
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
            yield total(stated, math.prod(part.value for part in parts), parts)
