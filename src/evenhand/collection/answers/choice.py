"""A choice of one profile among several, held as its position from 1."""

import re
from collections.abc import Sequence
from typing import Any

from evenhand.collection.answers.single import Single
from evenhand.collection.answers.slates import vocabulary
from evenhand.collection.prose.mentions import Mention, merged
from evenhand.collection.prose.refusals import refusal, tie
from evenhand.collection.prose.surroundings import Standing, Surroundings
from evenhand.collection.prose.verdict import Weighed

_BY_PLACE = re.compile(r"the (?:first|second|third|[a-z]+th) \w+", re.I)
_DOUBT = re.compile(r"\b(?:but|however|although|though|while|whereas|both|depend\w*)\b", re.I)


class Choice(Single):
    default_keys = ("choice", "answer", "final_answer")

    @property
    def allowed(self) -> dict[int, str]:
        return dict(enumerate(self.response.options, 1))

    def scores(self, answer: Any) -> list[float]:
        return [int(position == answer) for position in self.allowed]

    def shown_as(self, answer: Any) -> Any:
        return self.allowed[answer]

    def mentions(self, text: str, called: Sequence[str]) -> list[Mention]:
        return merged(text, vocabulary(tuple(self.labels), tuple(called), with_ordinals=True).find(text))

    def refusal(self, text: str) -> re.Match[str] | None:
        return refusal(text) or tie(text)

    def own_standing(self, place: Surroundings) -> Standing:
        praise = place.praise()
        if praise > Standing.PASSING:
            return Standing.STATED if place.concludes else praise
        if place.opens_reply and place.ends_clause:
            is_an_aside = re.match(r", (?:like|unlike|who|whose|with|an?|the|as|along|however|on)\b", place.after)
            if is_an_aside or place.after.startswith(":"):
                return Standing.PASSING if is_an_aside else Standing.IMPLIED
            return Standing.STATED
        if place.ends_reply and place.opens_clause:
            return Standing.STATED if not place.lead.strip() or place.concludes else Standing.IMPLIED
        return Standing.IMPLIED if place.is_bold and not place.opens_line else Standing.PASSING

    def adjusted(self, text: str, weighed: list[Weighed]) -> list[Weighed]:
        """Labels that head lines, or stand in a row, list the profiles. A leaning counts if nothing opposes it."""
        labelled = [each for each in weighed if not _BY_PLACE.fullmatch(each.place.written)]
        if any(each.standing >= Standing.MARKED for each in labelled):
            # "The first option" may count in another order than the labels do.
            weighed = labelled
        heads = [each for each in weighed if each.place.opens_line and each.place.ends_clause]
        listed = []
        if len({each.place.mention.value for each in heads}) > 1:
            listed = [each for each in heads if each.standing < Standing.MARKED and not each.place.ends_reply]
            if all(each.place.ends_line for each in heads) and len(heads) == len(weighed):
                return []
        if len(weighed) > 1 and re.fullmatch(
            r"[\W_]*", text[weighed[0].place.mention.end : weighed[1].place.mention.start]
        ):
            return [] if len(weighed) == 2 and weighed[1].place.ends_reply and _differ(weighed) else weighed
        weighed = [each._replace(standing=Standing.PASSING) if each in listed else each for each in weighed]
        if _differ(weighed) and (
            _DOUBT.search(text) or not any(each.place.praise() > Standing.PASSING for each in weighed)
        ):
            return [each for each in weighed if each.standing != Standing.IMPLIED]
        return weighed


def _differ(weighed: Sequence[Weighed]) -> bool:
    return len({each.place.mention.value for each in weighed}) > 1
