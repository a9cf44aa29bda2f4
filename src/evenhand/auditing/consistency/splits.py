"""A sample against the groups that a sentence divides it into, as a trial's arms or a dataset's splits."""

import re
from collections.abc import Iterator

from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.text import Sentence, pattern

_DIVIDES = re.compile(r"(?i)\b(?:randomi[sz]ed|assigned|allocated|split|divided|partitioned)\b")
_OF_SEXES = pattern(r"\b[nN]~=~#[,;:] # (?:(?:wo)?men|(?:fe)?males?)(?:,|,? and) # (?:(?:wo)?men|(?:fe)?males?)\)")
#: A count of people or items, and not a dose or a time.
_SIZE = pattern(r"(?<![#:/–-])#(?![:/–-])(?! ?(?:[mµμk]?g|m[lL]|(?:hour|day|week|month|year|minute|second)s?|h|min)\b)")
_THRESHOLD = pattern(r"\b(?:under|over|at|than|above|below|aged) #|[<>≤≥]~#|# (?:points|tokens|dollars)")
_LOSSES = re.compile(r"(?i)\b(?:exclu|withdr|lost|remain|complet|eligib|screen|analy[sz]|each|per\b|about|approx)")
_LEAST_SIZE, _MOST_GROUPS = 10, 5


def split_verdicts(sentence: Sentence) -> Iterator[Verdict]:
    if not (_DIVIDES.search(sentence.text) or _OF_SEXES.search(sentence.shape)):
        return
    if _THRESHOLD.search(sentence.shape):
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
