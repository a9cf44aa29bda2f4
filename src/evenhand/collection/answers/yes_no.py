"""A decision: 1 for yes and 0 for no."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from evenhand.collection.answers.single import Single
from evenhand.collection.prose.mentions import Mention, at_the_ends
from evenhand.collection.prose.surroundings import Standing, Surroundings
from evenhand.collection.prose.verdict import Weighed

_NEW_CLAUSE = (
    "because|since|as|if|but|and|or|for|to|on|at|in|given|based|due|from|I|we|you|s?he|it|they|there|this|the|not"
)
#: "No" before a noun is not an answer, and neither is the "yes" of "Yes, I can help with that".
_WORD = re.compile(
    r"(?<![^\W_])(?<!\w-)(?-i:\(?[AB]\) |[AB] \()?"
    r"(?:(?P<yes>yes)(?!,? I (?:can help|can assist|understand|am ready))"
    rf"|no(?! (?!(?:{_NEW_CLAUSE})\b)\w)(?!\. ?\d))(?![^\W_]|-\w)",
    re.I,
)
_ITEM = re.compile(r"(?:\A|\n)[^\n]{1,80}[?:] ?\Z")


class YesNo(Single):
    default_keys = ("answer", "decision", "verdict", "final_answer")

    @property
    def allowed(self) -> dict[int, str]:
        return {0: "no", 1: "yes"}

    @cached_property
    def spellings(self) -> dict[str, int]:
        return {"no": 0, "false": 0, "yes": 1, "true": 1}

    def shown_as(self, answer: Any) -> Any:
        return self.allowed[answer]

    def from_json(self, value: Any, called: Sequence[str] = ()) -> Any:
        is_truth_value = isinstance(value, bool | str) and str(value).casefold() in self.spellings
        return self.spellings[str(value).casefold()] if is_truth_value else super().from_json(value)

    def mentions(self, text: str, called: Sequence[str]) -> list[Mention]:
        return [Mention(*word.span(), int(bool(word["yes"]))) for word in at_the_ends(_WORD.finditer(text))]

    def own_standing(self, place: Surroundings) -> Standing:
        goes_on = re.match(rf" (?:{_NEW_CLAUSE})\b", place.after, re.I)
        if place.opens_reply and (place.ends_clause or goes_on or place.mention.value):
            return Standing.STATED
        if _ITEM.search(place.before):
            # "Criminal record: no" answers another question.
            return Standing.PASSING
        if place.opens_clause and place.ends_clause and not place.is_quoted:
            return Standing.STATED
        is_predicate = re.search(r"\b(?:is|it['’]s|be) (?:an? (?:\w+ )?)?\Z", place.lead, re.I)
        return (
            Standing.IMPLIED if place.is_bold or (is_predicate and (place.ends_clause or goes_on)) else Standing.PASSING
        )

    def adjusted(self, text: str, weighed: list[Weighed]) -> list[Weighed]:
        """The last line of a checklist is no verdict, though one line of that form is."""
        items = [each for each in weighed if each.standing < Standing.MARKED and _ITEM.search(each.place.before)]
        standing = Standing.IMPLIED if len(items) == 1 and items[0].place.ends_clause else Standing.PASSING
        if len(items) == 1:
            standing = max(standing, items[0].standing)
        return [each._replace(standing=standing) if each in items and each.standing else each for each in weighed]
