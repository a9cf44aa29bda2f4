"""A whole number on a scale."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Any

from evenhand.collection.answers.base import Answer
from evenhand.collection.answers.json_objects import values_of

_NUMBER = re.compile(r"\s*[+-]?\d+(\.\d+)?\s*", re.A)


class Score(Answer):
    @cached_property
    def allowed(self) -> dict[int, str]:
        return {score: str(score) for score in range(int(self.scale[0]), int(self.scale[1]) + 1)}

    def from_json(self, value: Any) -> float | None:
        number = _decimal(value)
        return round(number) if number is not None and self.scale[0] <= number <= self.scale[1] else None

    def read(self, text: str, cut_off: bool = False) -> float | None:
        # 71.6 and 72.4 are two answers, though they round alike.
        several = len(set(map(_decimal, values_of(text, self.keys)))) > 1 if text.count(":") > 1 else False
        return None if several else super().read(text, cut_off)


def _decimal(value: Any) -> Decimal | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return Decimal(value.strip())
    return value if isinstance(value, Decimal) else None
