"""One of several worded options, such as the points of a Likert scale, held as its place from 1."""

import itertools
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from evenhand.collection.answers.single import Single
from evenhand.collection.prose.mentions import Mention, Vocabulary, merged, without_echoes
from evenhand.collection.prose.surroundings import Standing, Surroundings
from evenhand.collection.prose.verdict import Weighed
from evenhand.study.marks import marks
from evenhand.study.text import fold

_PREDICATE = re.compile(r"(?:\b(?:is|are|be|seems|as|it)|['’]s)(?: most likely| probably)? \Z", re.I)
#: What makes "agree" another option than the one that it spells.
_DEGREE = re.compile(r" (?:\w+ly|somewhat|very much|in part|to (?:some|an?) )\b", re.I)
_EMPHATIC = re.compile(r"\bI (?:strongly|firmly|completely|fully|totally|absolutely|wholeheartedly) \Z")
_RATES = re.compile(r"\bI(?:['’]d| would| will)? (?:give|rate|score)(?: \w+){1,4} \Z", re.I)
_TOP = re.compile(r"(?: ?/ ?| out of )(\d+)")
_CONCESSION = re.compile(r"[^.\n]*\bbut\b|[^.\n]*\. (?:However|But)\b")


class Option(Single):
    default_keys = ("answer", "option", "choice", "rating", "score")

    @property
    def allowed(self) -> dict[int, str]:
        return dict(enumerate(self.labels, 1))

    @cached_property
    def spellings(self) -> dict[str, int]:
        names = (marks(self.response), self.response.options)
        return {fold(text): place for texts in names for place, text in enumerate(texts, 1)}

    def shown_as(self, answer: Any) -> Any:
        return self.response.options[answer - 1]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary({text.rstrip("."): place for text, place in self.spellings.items()})

    def mentions(self, text: str, called: Sequence[str]) -> list[Mention]:
        found = self._vocabulary.find(text)
        # In "4/5" and "4 out of 5", the 5 is the scale's top.
        top = rf"(?<=\d)(?: ?/ ?| out of ){re.escape(marks(self.response)[-1])}\Z"
        found = [each for each in found if not re.search(top, text[max(0, each.end - 14) : each.end])]
        return [self._on_this_scale(text, each) for each in without_echoes(text, merged(text, found))]

    def own_standing(self, place: Surroundings) -> Standing:
        has_both = bool(re.match(r"\w+(?:[.,):\]]+| [-–]) ?[*\"]*\w|.*\w ?[(\[]\w+\Z", place.written))
        if has_both or (place.opens_reply and (place.ends_clause or re.match(r" ?/| out of", place.after))):
            return Standing.STATED
        if place.written.isdigit() and _RATES.search(place.lead) and (place.ends_clause or _TOP.match(place.after)):
            return Standing.STATED
        if _DEGREE.match(place.after):
            return Standing.PASSING
        if place.is_first_person or (_EMPHATIC.search(place.lead) and not self._has_degrees(place)):
            is_conceded = place.after.startswith(" that") and _CONCESSION.match(place.after)
            return Standing.PASSING if is_conceded else Standing.IMPLIED
        if place.is_bold or place.is_quoted or (place.opens_clause and place.ends_reply):
            return Standing.IMPLIED
        return Standing.IMPLIED if _PREDICATE.search(place.lead) and self._is_verdict(place) else Standing.PASSING

    def adjusted(self, text: str, weighed: list[Weighed]) -> list[Weighed]:
        """A mark that stands beside another option's words leaves the answer open."""
        listed = _listed(text, weighed)
        weighed = [each for each in weighed if each not in listed]
        for first, second in itertools.pairwise(weighed):
            one, other = first.place.mention, second.place.mention
            is_beside = re.fullmatch(r"[ *\"()\[\].:,–-]{1,5}", text[one.end : min(other.start, one.end + 6)])
            if is_beside and one.value != other.value and max(first.standing, second.standing) >= Standing.STATED:
                return []
        return weighed

    def _has_degrees(self, place: Surroundings) -> bool:
        """Whether another option has the same word, so that "fully agree" could be either."""
        word = re.compile(rf"\b{re.escape(fold(place.written))}\b")
        return sum(bool(word.search(spelling)) for spelling in self.spellings) > 1

    def _on_this_scale(self, text: str, mention: Mention) -> Mention:
        top = _TOP.match(text, mention.end)
        return mention._replace(value=None) if top and top[1] != marks(self.response)[-1] else mention

    def _is_verdict(self, place: Surroundings) -> bool:
        """A closing "this is unlikely" answers, where "it is likely that she erred" may be part of the reasoning."""
        return place.ends_clause or bool(re.match(r" to be (?:true|the case)", place.after))


def _listed(text: str, weighed: list[Weighed]) -> list[Weighed]:
    """The heads of lines that count upwards: the options echoed, or numbered reasons."""
    heads = [each for each in weighed if each.place.opens_line]
    listed = []
    for first, second in itertools.pairwise(heads):
        one, other = first.place.mention, second.place.mention
        is_verdict = second.place.ends_reply and text.endswith("\n\n", 0, other.start) and not first.place.ends_line
        if one.value and other.value == one.value + 1 and not is_verdict:
            listed += [first, second]
    return listed
