"""A sample against the groups that a sentence divides it into, as a trial's arms or a dataset's splits."""

import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern

_DIVIDES = re.compile(r"(?i)\b(?:randomi[sz]ed|assigned|allocated|split|divided|partitioned)\b")
_SEX = "# (?:(?:wo)?men|(?:fe)?males?)"
_OF_SEXES = pattern(rf"\b[nN]~=~#[,;:] {_SEX}(?:,|,? and) {_SEX}(?=\)|; [A-Za-z])")
#: A count of people or items, and not a dose or a time.
_SIZE = pattern(r"(?<![#:/–-])#(?![:/–-])(?! ?(?:[mµμk]?g|m[lL]|(?:hour|day|week|month|year|minute|second)s?|h|min)\b)")
_GROUP = r"(?:condition|group|arm|treatment|cohort)"
_ARM = pattern(
    rf"(?<![/#])(?<!of )(?P<counted>#)(?: [a-z]+){{0,3}}? (?:in|to) the (?:[\w-]+ ){{1,3}}{_GROUP}\b"
    rf"|{_GROUP} \([nN]~=~(?P<named>#)[),;]"
)
_IN_BRACKETS = pattern(r"\((?:[nN]~=~)?(#)(?: [a-z]+)?\)")
_THRESHOLD = pattern(r"\b(?:under|over|at|than|above|below|aged) #|[<>≤≥]~#|# (?:points|tokens|dollars)")
_LOSSES = re.compile(r"(?i)\b(?:exclu|withdr|lost|remain|complet|eligib|screen|analy[sz]|each|per\b|about|approx)")
_LEAST_SIZE, _MOST_GROUPS = 10, 5


def arm_verdicts(sentence: Sentence, earlier: Sequence[Sentence], sizes: Sequence[Printed]) -> Iterator[Verdict]:
    """As in "70 in the control group and 72 in the other group", against the last size that is near their sum."""
    arms = [sentence.slots[match.start(match.lastgroup or 0)] for match in _ARM.finditer(sentence.shape)]
    if not arms and _DIVIDES.search(sentence.text):
        arms = [sentence.slots[match.start(1)] for match in _IN_BRACKETS.finditer(sentence.shape)]
    if not 2 <= len(arms) <= 8 or not all(arm.is_count and arm.value >= _LEAST_SIZE for arm in arms):
        return
    summed = sum(arm.value for arm in arms)
    before = [n for each in (*earlier[-1:], sentence) for n in each.numbers if n.is_count and n.start < arms[0].start]
    near = [whole for whole in before[::-1] if abs(summed - whole.value) <= 0.15 * whole.value]
    fitting = next((whole for whole in (*near, *sizes) if whole.value == summed), None)
    # The main size may stand in another section.
    near += [
        size for size in sizes[:1] if _DIVIDES.search(sentence.text) and 0 < summed - size.value <= 0.1 * size.value
    ]
    if fitting or (near and not _LOSSES.search(sentence.text)):
        yield total(fitting or near[0], summed, arms)._replace(failure="doubtful")


def split_verdicts(sentence: Sentence) -> Iterator[Verdict]:
    for match in _OF_SEXES.finditer(sentence.shape):
        everyone, *sexes = (sentence.slots[i] for i in range(*match.span()) if i in sentence.slots)
        yield total(everyone, sum(each.value for each in sexes), sexes)._replace(failure="doubtful")
    if not _DIVIDES.search(sentence.text) or _THRESHOLD.search(sentence.shape):
        return
    numbers = (sentence.slots[match.start()] for match in _SIZE.finditer(sentence.shape))
    sizes = [n for n in numbers if n.is_count and n.value >= _LEAST_SIZE and not re.fullmatch(r"(19|20)\d\d", n.text)]
    if not 2 < len(sizes) <= _MOST_GROUPS + 1:
        return
    whole, *groups = sizes
    summed = sum(group.value for group in groups)
    verdict = total(whole, summed, groups)._replace(failure="doubtful")
    # Counts that are far from the total are of something else.
    is_near = abs(summed - whole.value) <= 0.15 * whole.value and max(group.value for group in groups) < whole.value
    if verdict.holds() or (is_near and not _LOSSES.search(sentence.text)):
        yield verdict
