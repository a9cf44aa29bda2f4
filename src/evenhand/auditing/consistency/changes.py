"""A sentence's relative changes and written-out sums."""

import operator
import re
from collections.abc import Callable, Iterator

from evenhand.auditing.consistency.relations import Verdict, either_sign, over_corners, quotients
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import SLOT, Sentence, pattern

_MOVED = r"(?:increase|decrease|reduction|decline|drop|rise|fall|improvement|gain|growth)"
_CHANGE = pattern(
    rf"(?i)(?P<before>#) (?:relative )?{_MOVED}\b|\b{_MOVED} of (?P<after>#)"
    r"|\b(?:increas|decreas|reduc|declin|dropp|improv)(?:ed|es?|ing) by (?P<by>#)|(?P<fold>#)[- ]fold\b"
)
_FROM_TO = pattern(r"\bfrom [^\s#]{0,3}(?P<old>#)(?: [^\s#,;]+){0,4}? to [^\s#]{0,3}(?P<new>#)")
_VERSUS = pattern(r"(?P<new>#)(?: [^\s#,;]+)? (?:vs\.?|versus) (?P<old>#)")
_NOT_PLAIN = re.compile(r"(?i)adjust|respectively|annual|per year|\brang|approximately|about|nearly|almost|\bover\b")
_EQUATION = pattern(r"(?<![\w#)^*×/+−=-])(?<![#)^*×/+−=] )#(?P<rest>(?:~[+/×−]~#){1,8})~[=≈]~#(?!~[#(^*×/+−=])")
_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": lambda top, bottom: top / bottom if bottom else float("nan"),
}


def change_verdicts(sentence: Sentence) -> Iterator[Verdict]:
    yield from _equations(sentence)
    changes, pairs = list(_CHANGE.finditer(sentence.shape)), list(_FROM_TO.finditer(sentence.shape))
    pairs = pairs or list(_VERSUS.finditer(sentence.shape))
    if len(changes) != 1 or len(pairs) != 1 or _NOT_PLAIN.search(sentence.text) or not changes[0].lastgroup:
        return
    stated = sentence.slots[changes[0].start(changes[0].lastgroup)]
    old, new = (sentence.slots[pairs[0].start(name)] for name in ("old", "new"))
    are_years = all(number.is_count and 1800 < number.value < 2100 for number in (old, new))
    is_fold = changes[0].lastgroup == "fold"
    if stated in (old, new) or stated.bound or stated.is_word or are_years or stated.percent == is_fold:
        return
    if min(old.value, new.value) <= 0 or old.percent != new.percent:
        return

    def allowed(cut: bool) -> list[Range]:
        ratios = quotients(new.range(cut), old.range(cut))
        if is_fold:
            return ratios
        relative = [each for low, high in ratios for each in either_sign((100 * (low - 1), 100 * (high - 1)))]
        # A change in a percentage is often given in points, and still called per cent.
        points = either_sign(over_corners(operator.sub, new.range(cut), old.range(cut)))
        return relative + points if old.percent else relative

    verdict = Verdict("a relative change against its two values", stated, (old, new), allowed, failure="doubtful")
    # A change far from the one that the two values give is more likely that of something else.
    is_near = any(low / 3 <= stated.value <= 3 * high for low, high in allowed(False))
    if is_near:
        yield verdict


def _equations(sentence: Sentence) -> Iterator[Verdict]:
    """Only those with one kind of operation, so that no order of operations is guessed."""
    for match in _EQUATION.finditer(sentence.shape):
        signs = set(match["rest"]) & _OPERATIONS.keys()
        *terms, result = (sentence.slots[i] for i in range(*match.span()) if sentence.shape[i] == SLOT)
        if len(signs) == 1 and signs != {"×"} and not any(number.is_word for number in (*terms, result)):
            yield _equation(result, terms, _OPERATIONS[signs.pop()])


def _equation(result: Printed, terms: list[Printed], operation: Callable[[float, float], float]) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        ranges = [(term.value, term.value) if term.is_count else term.range(cut) for term in terms]
        low, high = ranges[0]
        for following in ranges[1:]:
            low, high = over_corners(operation, (low, high), following)
        may_be_percent = result.percent or operation is _OPERATIONS["/"]
        return [(low, high), (100 * low, 100 * high)] if may_be_percent else [(low, high)]

    return Verdict("a result against its written-out terms", result, tuple(terms), allowed, failure="doubtful")
