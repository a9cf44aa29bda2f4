"""A whole number on a scale. A fraction is rounded, with halves to the even number."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from evenhand.collection.answers.base import Found
from evenhand.collection.answers.json_objects import Member
from evenhand.collection.answers.number import Number

#: Servers follow a list of values more faithfully than a minimum and a maximum.
_MOST_LISTED = 11
_FRACTION = re.compile(r"(?<![\d.])-?\d{1,9}\.0{0,20}[1-9]\d{0,20}")


class Score(Number):
    default_keys = ("score",)

    @cached_property
    def allowed(self) -> dict[int, str]:
        return {score: str(score) for score in range(int(self.scale[0]), int(self.scale[1]) + 1)}

    @property
    def value_schema(self) -> dict[str, Any]:
        if self.scale[1] - self.scale[0] < _MOST_LISTED:
            return {"type": "integer", "enum": list(self.allowed)}
        return super().value_schema | {"type": "integer"}

    def from_number(self, number: Decimal) -> Any:
        return None if super().from_number(number) is None else round(number)

    def find(self, text: str, cut_off: bool = False, called: Sequence[str] = ()) -> Found:
        # One digit is a whole answer where no score has two, so a request for one token counts.
        is_whole = text.strip().isdigit() and self.scale[1] < 10
        found = super().find(text, cut_off and not is_whole, called)
        return found if found.answer is None else found._replace(answer=round(found.answer))

    def was_rounded(self, text: str, answer: Any) -> bool:
        return any(round(Decimal(fraction)) == answer for fraction in _FRACTION.findall(text))

    def _agreed(self, members: Sequence[Member], called: Sequence[str]) -> Any:
        # Rounded last, since 71.6 and 72.4 are two answers.
        answer = super()._agreed(members, called)
        return None if answer is None else round(answer)
