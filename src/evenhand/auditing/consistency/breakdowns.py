"""A count against the list of its parts that follows it."""

import itertools
import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.counts import GENDER
from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.text import SLOT, Sentence, pattern

_ITEM = r"(?:#(?: (?!and\b|of\b|per\b|each\b)[^\W\d][\w-]*){1,4}|(?:[\w-]+[,:]? ){1,4}[nN]~=~#)"
_BREAKDOWN = pattern(
    rf"(?<!#[–-])#(?: [\w-]+){{1,6}}(?: \(|: |~[—–]~){_ITEM}(?:(?:[,;] |,? and ){_ITEM}){{1,9}}+(?=[);.]|, [A-Za-z]|$)"
)
_AND_ONE = re.compile(r",(?: and)? one\b")
_OF_NOUN = pattern(rf"\b(?P<noun>[A-Za-z]{{3,20}}s) \({_ITEM}(?:(?:[,;] |,? and ){_ITEM}){{1,9}}+\)")
_MOST_LISTS = 12


def list_verdicts(sentence: Sentence, earlier: Sequence[Sentence]) -> Iterator[Verdict]:
    yield from _after_their_count(sentence)
    yield from _after_their_noun(sentence, earlier)


def _after_their_count(sentence: Sentence) -> Iterator[Verdict]:
    """As in "90 people (50 women, 38 men and 2 others)"."""
    for match in _BREAKDOWN.finditer(sentence.shape):
        whole, *parts = (sentence.slots[i] for i in range(*match.span()) if sentence.shape[i] == SLOT)
        if not all(number.is_count for number in (whole, *parts)) or max(p.value for p in parts) >= whole.value:
            continue
        summed = sum(part.value for part in parts) + bool(_AND_ONE.match(sentence.shape, match.end()))
        verdict = total(whole, summed, parts)
        # Some people may not have said, and counts that are far from the total are of something else.
        if abs(summed - whole.value) <= 0.2 * whole.value or len(re.findall(GENDER, match[0])) == 2:
            yield verdict._replace(failure="doubtful")


def _after_their_noun(sentence: Sentence, earlier: Sequence[Sentence]) -> Iterator[Verdict]:
    """As in "We asked 90 nurses. The nurses (50 women, 40 men) were young"."""
    for match in itertools.islice(_OF_NOUN.finditer(sentence.shape), _MOST_LISTS):
        parts = [sentence.slots[i] for i in range(*match.span()) if sentence.shape[i] == SLOT]
        counted = pattern(rf"(?i)#(?: [\w-]+)? {match['noun']}\b")
        wholes = [each.slots[found.start()] for each in earlier for found in counted.finditer(each.shape)]
        summed = sum(part.value for part in parts)
        whole = min(wholes, key=lambda whole: abs(whole.value - summed), default=None)
        if whole and all(n.is_count for n in (whole, *parts)) and abs(whole.value - summed) <= 0.2 * whole.value:
            yield total(whole, summed, parts)._replace(failure="doubtful")
