"""A sentence's relative changes and written-out sums."""

import operator
import re
from collections.abc import Callable, Iterator

from evenhand.auditing.consistency.relations import Verdict, difference, either_sign, exact, over_corners, quotients
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import SLOT, Sentence, pattern

_MOVED = r"(?:increase|decrease|reduction|decline|drop|rise|fall|improvement|gain|growth)"
_CHANGE = pattern(
    rf"(?i)(?P<before>#) (?:relative )?{_MOVED}\b|\b{_MOVED} of (?P<after>#)"
    r"|\b(?:increas|decreas|reduc|declin|dropp|improv)(?:ed|es?|ing) by (?P<by>#)|(?P<fold>#)[- ]fold\b"
)
_FROM_TO = pattern(r"\bfrom [^\s#]{0,3}(?P<old>#)(?: [^\s#,;]+){0,4}? to [^\s#]{0,3}(?P<new>#)")
_VERSUS = pattern(r"(?P<new>#)(?: [^\s#,;]+)? (?:vs\.?|versus) (?P<old>#)")
_STATED = r"\+?(?P<stated>#)(?P<points>[ -]?(?:pp\b|p\.p\.|(?:percentage[ -])?points?\b))?"
_ENDS = r"[$€£]?(?P<old>#)(?: [a-z]+){0,3} (?:to|→) [$€£]?(?P<new>#)"
_BESIDE = (
    pattern(rf"(?<![#–-]){_STATED}(?: [a-z]+){{0,2}}(?: \(|, )from {_ENDS}"),
    pattern(rf"\bby {_STATED} from {_ENDS}"),
    pattern(rf"\bfrom {_ENDS}(?:,? or | \(|, an? (?:{_MOVED} of )?){_STATED}(?=[);,.]| {_MOVED})"),
)
_FOLLOWS = pattern(
    r"(?:, or|\b(?:yielding|giving|representing|corresponding to|amounting to|which is)(?: an? (?:[a-z]+ ){1,3}of)?)"
    r" (?P<stated>#)(?P<compared> (?:more|fewer|less|higher|lower)\b)?"
)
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
    yield from _with_their_ends(sentence)
    yield from _of_the_only_pair(sentence)
    changes, pairs = list(_CHANGE.finditer(sentence.shape)), list(_FROM_TO.finditer(sentence.shape))
    pairs = pairs or list(_VERSUS.finditer(sentence.shape))
    if len(changes) != 1 or len(pairs) != 1 or _NOT_PLAIN.search(sentence.text) or not changes[0].lastgroup:
        return
    stated = sentence.slots[changes[0].start(changes[0].lastgroup)]
    old, new = (sentence.slots[pairs[0].start(name)] for name in ("old", "new"))
    is_fold = changes[0].lastgroup == "fold"
    if stated in (old, new) or stated.bound or stated.is_word or _are_years(old, new) or stated.percent == is_fold:
        return
    if min(old.value, new.value) <= 0 or old.percent != new.percent:
        return
    yield from _if_near(_relative(stated, old, new))


def _with_their_ends(sentence: Sentence) -> Iterator[Verdict]:
    """Each change that stands right beside its two values, however many the sentence has."""
    for match in (match for found in _BESIDE for match in found.finditer(sentence.shape)):
        stated, old, new = (sentence.slots[match.start(name)] for name in ("stated", "old", "new"))
        if old.percent > new.percent or stated.bound or min(old.value, new.value) <= 0 or _are_years(old, new):
            continue
        if match["points"]:
            yield from _if_near(difference(stated, old, new)._replace(failure="doubtful"))
        elif stated.percent and not (
            new.percent and min(old.value, new.value) < stated.value < max(old.value, new.value)
        ):
            yield from _if_near(_relative(stated, old, new))


def _of_the_only_pair(sentence: Sentence) -> Iterator[Verdict]:
    """After two counts and no other number, "or 46% more" and "giving a rate of 0.29" come from those."""
    numbers = [number for number in sentence.numbers if not number.is_word and not _are_years(number)]
    found = _FOLLOWS.search(sentence.shape)
    if not found or len(numbers) != 3 or (stated := sentence.slots[found.start("stated")]) != numbers[-1]:
        return
    small, large = sorted(numbers[:2], key=lambda number: number.value)
    if not (small.is_count and large.is_count and small.value) or stated.bound or stated.is_count:
        return
    if found["compared"] and stated.percent:
        yield from _if_near(_relative(stated, exact(small), exact(large)))
    elif not found["compared"]:
        share = small.value / large.value * (100 if stated.percent else 1)
        allowed = [(share, share), (1 / share, 1 / share)]
        kind = "a rate against its parts"
        yield from _if_near(Verdict(kind, stated, (small, large), lambda cut: allowed, failure="doubtful"))


def _are_years(*numbers: Printed) -> bool:
    return all(number.is_count and 1800 < number.value < 2100 for number in numbers)


def _relative(stated: Printed, old: Printed, new: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        ratios = quotients(new.range(cut), old.range(cut))
        if not stated.percent:
            return ratios
        relative = [each for low, high in ratios for each in either_sign((100 * (low - 1), 100 * (high - 1)))]
        # A change in a percentage is often given in points, and still called per cent.
        points = either_sign(over_corners(operator.sub, new.range(cut), old.range(cut)))
        return relative + points if new.percent or max(old.value, new.value) <= 100 else relative

    return Verdict("a relative change against its two values", stated, (old, new), allowed, failure="doubtful")


def _if_near(verdict: Verdict) -> Iterator[Verdict]:
    """A change far from the one that the two values give is more likely that of something else."""
    if any(low / 3 <= verdict.subject.value <= 3 * high for low, high in verdict.allowed(False)):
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
