"""A result that a document gives twice, as in its abstract and its body."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.citing import as_in, is_slip, is_swap, says
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern
from evenhand.auditing.tokens import content_words

_OF_TWIN = "a result against its other mention"
_PARTS = ("estimate", "error", "low", "high", "test")
#: A number that more sentences than this hold, or a sentence with more numbers, says nothing about sameness.
_MOST_MENTIONS, _MOST_NUMBERS = 12, 40
#: In characters: how far on each side a number's own words reach.
_WINDOW = 45
_COUNTED = pattern(r"\b[nN]~=~(?P<named>#)|(?P<counted>#) (?:[a-z-]+ )??(?P<noun>[a-z]+(?:s|men|people|children))\b")
_MOST_SIZES = 200
_ABSTRACT = re.compile(r"(?i)(?:abstract|a b s t r a c t|summary)\b")
_BODY = re.compile(r"(?i)(?:[1I]\.? ?\|? ?)?(?:introduction$|key ?words?\b)")
#: In sentences: how far into a document its abstract may begin, and how long it may be.
_MOST_OPENING, _MOST_ABSTRACT = 80, 22


def twin_verdicts(statements: Sequence[Statement]) -> Iterator[Verdict]:
    """Two statements that share two long numbers are one result, so that the rest of them must agree too."""
    full = [s for s in statements if s.estimate and sum(name in s.parts for name in _PARTS) >= 3]
    index: dict[tuple[object, ...], list[Statement]] = defaultdict(list)
    for statement in full:
        for key in _keys(statement):
            index[key].append(statement)
    for s in (statement for statement in full if not statement.table):
        others = [other for key in _keys(s) for other in index[key][:50] if other.sentence is not s.sentence]
        odd = {other: _odd_parts(s, other) for other in others}
        twin = min(odd, key=lambda other: len(odd[other]), default=None)
        if twin is None or len(odd[twin]) > 1 or (odd[twin] and not twin.table and twin.position < s.position):
            continue
        # A count that stands before an interval is not its estimate.
        if odd[twin] == ["estimate"] and s.parts["estimate"].is_count and twin.parts["estimate"].digits:
            continue
        where = f"table {twin.table.name}".strip() if twin.table else "another sentence"
        for name in (name for name in odd[twin] or _PARTS if name in s.parts and name in twin.parts):
            note = f"The same result is in {where}, with {twin.parts[name].text}."
            yield Verdict(_OF_TWIN, s.parts[name], (), as_in(s.parts[name], twin.parts[name]), note, failure="doubtful")


def _keys(s: Statement) -> Iterator[tuple[object, ...]]:
    parts = [(name, s.parts[name]) for name in _PARTS if name in s.parts]
    for index, (name, one) in enumerate(parts):
        for other_name, other in parts[index + 1 :]:
            if one.figures + other.figures >= 5:
                yield name, abs(one.value), other_name, abs(other.value)


def _odd_parts(one: Statement, other: Statement) -> list[str]:
    shared = (name for name in _PARTS if name in one.parts and name in other.parts)
    return [name for name in shared if not says(one.parts[name], other.parts[name])]


def repeat_verdicts(sentences: Sequence[Sentence]) -> Iterator[Verdict]:
    """Two sentences that share long numbers among like words say one thing, so a near miss between them is a slip."""
    counts = Counter(abs(number.value) for sentence in sentences for number in sentence.numbers)
    # A running head comes again and again, with the next page's number.
    shapes = Counter(sentence.shape for sentence in sentences)
    prose = [s for s in sentences if not s.is_row and len(s.numbers) <= _MOST_NUMBERS and shapes[s.shape] < 3]
    holders: dict[float, list[Sentence]] = defaultdict(list)
    for sentence in prose:
        for value in {abs(number.value) for number in _telling(sentence)}:
            holders[value].append(sentence)
    for sentence in prose:
        own = [holders[abs(number.value)] for number in _telling(sentence)]
        shared = Counter(
            other for some in own if len(some) <= _MOST_MENTIONS for other in some if other is not sentence
        )
        for other, count in shared.most_common(3):
            yield from _between(sentence, other, count, counts)


def abstract_verdicts(sentences: Sequence[Sentence]) -> Iterator[Verdict]:
    """An abstract repeats the body. A number that is nowhere in the body, and nearly is among like words, is a slip."""
    heading = next((i for i, each in enumerate(sentences[:_MOST_OPENING]) if _ABSTRACT.match(each.text)), None)
    if heading is None:
        return
    following = sentences[heading : heading + _MOST_ABSTRACT]
    length = next((i for i, each in enumerate(following) if _BODY.match(each.text)), len(following))
    body = [(number, sentence) for sentence in sentences[heading + length :] for number in sentence.numbers]
    for sentence in (each for each in following[:length] if not each.is_row and len(each.numbers) <= _MOST_NUMBERS):
        for number in _telling(sentence):
            if any(says(number, other) for other, _ in body if other.figures > 2):
                continue
            words, own = _words(sentence, number), {abs(each.value) for each in sentence.numbers}
            slips = (pair for pair in body if is_slip(number, pair[0], wholes=True) and abs(pair[0].value) not in own)
            alike = (n for n, at in slips if n.percent == number.percent and len(words & _words(at, n)) >= 3)
            if slip := next(alike, None):
                note = f"The body has {slip.text} among the same words, and nowhere this number."
                yield Verdict(_OF_TWIN, number, (slip,), as_in(number, slip), note, failure="doubtful")


def size_verdicts(sentences: Sequence[Sentence]) -> Iterator[Verdict]:
    """A count that a document gives once, and with two digits swapped for the same things elsewhere."""
    counts = Counter(number.value for sentence in sentences for number in sentence.numbers)
    by_noun: dict[str, dict[float, Printed]] = defaultdict(dict)
    lone: list[tuple[Printed, str]] = []
    for sentence in sentences:
        telling = set(_telling(sentence))
        for match in _COUNTED.finditer(sentence.shape):
            number, noun = sentence.slots[match.start("named" if match["named"] else "counted")], match["noun"] or ""
            if number.is_count and number in telling:
                by_noun[noun][number.value] = number
            if number.is_count and number in telling and counts[number.value] == 1 and not sentence.is_row:
                lone.append((number, noun))
    for number, noun in lone[:_MOST_SIZES]:
        others = list(by_noun[noun].values())[:_MOST_SIZES]
        if slip := next((other for other in others if is_swap(number, other)), None):
            yield _swapped(number, slip)


def long_verdicts(sentences: Sequence[Sentence]) -> Iterator[Verdict]:
    """Two long numbers of the prose are seldom the same digits in another order by chance."""
    counts = Counter(abs(number.value) for sentence in sentences for number in sentence.numbers)
    by_digits: dict[str, list[Printed]] = defaultdict(list)
    for number in (n for sentence in sentences if not sentence.is_row for n in _telling(sentence)):
        if number.figures > (3 if number.digits else 4):
            by_digits["".join(sorted(filter(str.isdigit, number.text)))].append(number)
    for own in (own[:_MOST_MENTIONS] for own in by_digits.values()):
        for number in (number for number in own if counts[abs(number.value)] == 1):
            alike = (other for other in own if other.percent == number.percent and is_swap(number, other))
            if slip := next(alike, None):
                yield _swapped(number, slip)


def _swapped(number: Printed, other: Printed) -> Verdict:
    note = f"Another place has {other.text}, and none has this number."
    return Verdict(_OF_TWIN, number, (other,), as_in(number, other), note, failure="doubtful")


def _telling(sentence: Sentence) -> list[Printed]:
    numbers = (number for number in sentence.numbers if number.figures > 2 and not number.bound)
    return [number for number in numbers if not (number.text.isdecimal() and 1900 < number.value < 2100)]


def _between(sentence: Sentence, other: Sentence, shared: int, counts: Counter[float]) -> Iterator[Verdict]:
    ours, theirs = ({abs(number.value) for number in each.numbers} for each in (sentence, other))
    for number in _telling(sentence):
        words = _words(sentence, number)
        alike = [each for each in _telling(other) if len(words & _words(other, each)) >= (2 if shared > 1 else 4)]
        same = next((each for each in alike if abs(each.value) == abs(number.value)), None)
        slips = [each for each in alike if is_slip(number, each, wholes=True) and abs(each.value) not in ours]
        # A page's number may stand at either end of its running head.
        if number.is_count and (number.start == sentence.start or number.end == sentence.end):
            slips = [each for each in slips if abs(each.value - number.value) > 9]
        if same and shared > 1:
            yield Verdict(_OF_TWIN, number, (), as_in(number, same))
        elif (
            slips
            and abs(number.value) not in theirs
            and counts[abs(number.value)] == 1
            and len(ours - theirs) <= shared
        ):
            note = f"Another sentence gives the same results with {slips[0].text}."
            yield Verdict(_OF_TWIN, number, (slips[0],), as_in(number, slips[0]), note, failure="doubtful")


def _words(sentence: Sentence, number: Printed) -> set[str]:
    return content_words(sentence.between(number.start - _WINDOW, number.end + _WINDOW))
