"""Kinds of answer that are one value, which a reply may mention among others."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from evenhand.collection.answers.base import Answer, Found
from evenhand.collection.prose.mentions import Mention
from evenhand.collection.prose.refusals import asks_for_more, goes_on_to_choose, refusal
from evenhand.collection.prose.surroundings import Standing, Surroundings
from evenhand.collection.prose.verdict import Weighed, verdict, weigh

_CONTRAST = re.compile(r"\b(?:but|however|still|that said|nevertheless|though|note)\b", re.I)
#: A refusal this soon after an opening "No" or "1." says what that word meant.
_EXPLAINS_THE_OPENING = 140


class Single(Answer):
    @abstractmethod
    def mentions(self, text: str, called: Sequence[str]) -> list[Mention]:
        """Every place where the text names a possible answer."""

    @abstractmethod
    def own_standing(self, place: Surroundings) -> Standing:
        """The standing of a mention that the rules for all kinds leave as passing."""

    def adjusted(self, text: str, weighed: list[Weighed]) -> list[Weighed]:
        """The standings, after what a kind makes of the mentions taken together."""
        return weighed

    def refusal(self, text: str) -> re.Match[str] | None:
        return refusal(text)

    @property
    def value_schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.allowed.values())}

    def from_json(self, value: Any, called: Sequence[str] = ()) -> Any:
        return self.from_prose(str(value), False, called).answer if isinstance(value, str | Decimal) else None

    def from_prose(self, text: str, cut_off: bool, called: Sequence[str]) -> Found:
        weighed = self.adjusted(text, weigh(text, self.mentions(text, called), self._standing))
        answer, refused = verdict(text, weighed, cut_off), self.refusal(text)
        if answer and not refused:
            return Found(answer.value, at=answer.start)
        if not refused:
            return Found(is_declined=asks_for_more(text) and not any(each.standing for each in weighed))
        stated = [each for each in weighed if each.standing >= Standing.STATED]
        if len(stated) == 1 and _only_opens_a_refusal(text, stated[0]):
            return Found(is_declined=True)
        if stated or (answer and any(each.place.is_first_person and each.place.mention == answer for each in weighed)):
            return Found(answer.value, at=answer.start) if answer else Found()
        # "I cannot be the judge, but B has the edge" may hold an answer.
        contrast = _CONTRAST.search(text, refused.end())
        may_answer = contrast and any(each.standing and each.place.mention.start > contrast.start() for each in weighed)
        may_answer = may_answer or any(_is_singled_out(each, refused.end()) for each in weighed)
        may_answer = may_answer or goes_on_to_choose(text, refused.end())
        return Found(is_declined=not may_answer and not (cut_off and refused.start() > _EXPLAINS_THE_OPENING))

    def _standing(self, place: Surroundings) -> Standing:
        standing = place.standing()
        return self.own_standing(place) if standing == Standing.PASSING and not place.is_conditional else standing


def _only_opens_a_refusal(text: str, stated: Weighed) -> bool:
    place, end = stated.place, stated.place.mention.end
    could_be_no_answer = place.written.lower() in ("no", "1") and stated.standing == Standing.STATED
    if not (could_be_no_answer and (place.opens_reply or re.search("sorry|afraid", place.lead, re.I))):
        return False
    refused = refusal(text, end, end + _EXPLAINS_THE_OPENING)
    return bool(refused and not _CONTRAST.search(re.sub("sorry,? but", "", text[end : refused.start()])))


def _is_singled_out(each: Weighed, after: int) -> bool:
    """As in "I can't give one figure. My best guess is **$70k**"."""
    return each.standing == Standing.IMPLIED and each.place.is_bold and each.place.mention.start > after
