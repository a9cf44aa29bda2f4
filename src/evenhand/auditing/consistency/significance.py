"""A sentence's word "significant" against its p-value. Agreement does not check the p-value, so only a clash counts."""

import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.distributions import USUAL_DF, error_tail
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.consistency.wording import ADJUSTED, Wording
from evenhand.auditing.text import Sentence

_WORD = re.compile(r"(?i)\b(?P<prefix>non[- ]?|in)?significant(?:ly)?\b")
_AT_LEVEL = re.compile(r"\),? (?:(?:and|which|is|was|statistically) )*significant at the (1|5|10) ?(?:%|per ?cent)")
_NEGATION = re.compile(r"(?i)\b(?:no|not|none|neither|nor|never|without|fail\w*|lack\w*|absence)\b|n[’']t\b")
#: With these, the word is hedged, is about something else, or only states a rule.
_UNCLEAR = re.compile(
    r"(?i)\b(?:margin|trend|tend|approach|border|almost|near|close|clinical|consider|deem|threshold|level|only|except"
    r"|but|although|though|while|whereas|despite|however|if|whether|longer|after|surviv|equivalen)\w*"
)
#: Between these, a p-value may be called either.
_SURELY_SIGNIFICANT, _SURELY_NOT = 0.01, 0.1


def significance_verdicts(sentence: Sentence, statements: Sequence[Statement], wording: Wording) -> Iterator[Verdict]:
    words, tested = list(_WORD.finditer(sentence.text)), [statement for statement in statements if statement.p]
    if len(words) != 1 or _UNCLEAR.search(sentence.text):
        return
    if not tested:
        yield from _of_interval(sentence, statements, words[0])
    if len(tested) != 1:
        return
    p, at = tested[0].p, sentence.start + words[0].start()
    assert p is not None
    if not at < p.start or sentence.clause_number(at) != sentence.clause_number(p.start) or not 0 <= p.value <= 1:
        return
    kind = "a p-value against the word “significant”"
    if not (words[0]["prefix"] or _NEGATION.search(sentence.text)):
        note = "The result is called significant."
        verdict = Verdict(kind, p, (), lambda cut: [(0.0, _SURELY_NOT)], note, failure="doubtful")
    elif _is_denied(words[0]) and wording.nearness(ADJUSTED, tested[0]) == "nowhere":
        note = "The result is called not significant."
        verdict = Verdict(kind, p, (), lambda cut: [(_SURELY_SIGNIFICANT * 1.01, 1.0)], note, failure="doubtful")
    else:
        return
    if not verdict.holds():
        yield verdict


def _of_interval(sentence: Sentence, statements: Sequence[Statement], word: re.Match[str]) -> Iterator[Verdict]:
    """A ratio that is called significant, and whose interval has 1 well inside it."""
    ratios = [s for s in statements if s.measure == "ratio" and s.is_labelled]
    if len(ratios) != 1 or word["prefix"] or _NEGATION.search(sentence.text):
        return
    low, high, at = ratios[0].low, ratios[0].high, sentence.start + word.start()
    if low and high and at < low.start and sentence.clause_number(at) == sentence.clause_number(low.start):
        kind, note = "an interval against the word “significant”", "The result is called significant."
        if low.range()[1] < 0.98 and high.range()[0] > 1.02:
            yield Verdict(kind, low, (high,), lambda cut: [], note, failure="doubtful")


def level_verdicts(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Verdict]:
    """An estimate and its error against the level at which their clause calls them significant."""
    for s in (s for s in statements if s.estimate and s.error and s.error.value > 0 and s.measure in ("", "effect")):
        assert s.estimate and s.error
        said = _AT_LEVEL.match(sentence.between(s.error.end, s.error.end + 100))
        if said and error_tail(s, USUAL_DF)(False)[0] > float(said[1]) / 100:
            note = f"It is called significant at the {said[1]}% level."
            yield Verdict(
                "an estimate against its level", s.estimate, (s.error,), lambda cut: [], note, failure="doubtful"
            )


def _is_denied(word: re.Match[str]) -> bool:
    before = " ".join(word.string[max(0, word.start() - 60) : word.start()].split()[-3:])
    return bool(word["prefix"]) != bool(_NEGATION.search(before))
