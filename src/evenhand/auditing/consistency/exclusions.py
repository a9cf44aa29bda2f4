"""A sample's final size against its first size and those who were excluded."""

import itertools
import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.relations import Verdict, total
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern

_SAMPLE = r"(?:sample|population|cohort|data ?set|total)(?: size)?"
_FINAL = pattern(
    rf"(?i)\b(?:leav(?:ing|es)|left(?: us)? with|result(?:ing|ed) in|yield(?:ing|ed)|making the \w+ {_SAMPLE}"
    rf"|(?:final|analytic\w*|remaining) (?:\w+ )?{_SAMPLE} (?:of|was|is|consist\w+ of|comprise\w|include\w|had))"
    rf"(?: us with)?(?: an? (?:\w+ ){{0,2}}{_SAMPLE} of)? (?:n~=~)?(?P<size>#)"
)
_EXCLUDED = re.compile(r"(?i)\b(?:exclu|remov|dropp|withdr|discard|lost\b)")
_MOST_REASONS = 6


def exclusion_verdicts(sentence: Sentence, earlier: Sequence[Sentence]) -> Iterator[Verdict]:
    found = _FINAL.search(sentence.shape)
    if not found or not (final := sentence.slots[found.start("size")]).is_count:
        return
    counts = [(n, each) for each in (*earlier, sentence) for n in each.numbers if n.start < final.start and _is_size(n)]
    first = next((number for number, _ in counts[::-1] if number.value > final.value), None)
    if first is None:
        return
    lost = [number for number, each in counts if number.start > first.start and _EXCLUDED.search(each.text)]
    if not 0 < len(lost) <= _MOST_REASONS:
        return
    # Some counts may be the reasons for another, or the terms of a rule.
    choices = [some for count in range(len(lost), 0, -1) for some in itertools.combinations(lost, count)]
    verdicts = [total(final, first.value - sum(n.value for n in some), (first, *some)) for some in choices]
    fitting = next((verdict for verdict in verdicts if verdict.holds()), None)
    # A size far from what is left had further exclusions, which the text gives elsewhere.
    is_near = abs(first.value - sum(number.value for number in lost) - final.value) < 0.25 * final.value
    if fitting or (is_near and len(lost) <= 4):
        yield fitting or verdicts[0]._replace(failure="doubtful", note=f"It is what is left of {first.text}.")


def _is_size(number: Printed) -> bool:
    return number.is_count and not (number.text.isdecimal() and 1900 < number.value < 2100)
