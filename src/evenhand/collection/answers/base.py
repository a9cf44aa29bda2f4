"""What a kind of answer does: read a reply, list the allowed answers, and make the rows."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from evenhand.collection.answers.json_objects import as_text, is_one_object, values_of
from evenhand.study.schema import Response


class Answer(ABC):
    """An answer is held as a number: a score, 1 for yes, or the chosen position."""

    #: The JSON keys that may hold the answer, unless the study names one.
    default_keys: tuple[str, ...] = ("score",)

    def __init__(self, response: Response, scale: Sequence[float]) -> None:
        self.response, self.scale = response, scale
        self.keys = (response.key,) if response.key else self.default_keys

    @abstractmethod
    def from_json(self, value: Any) -> float | None:
        """The answer that a JSON value stands for."""

    def from_text(self, text: str, cut_off: bool) -> float | None:
        """The answer in a reply that holds no JSON."""
        return None

    @property
    def allowed(self) -> dict[int, str]:
        """Every possible answer in order, with its label. Empty if they cannot be listed."""
        return {}

    def outcomes(self, answer: float) -> list[float]:
        """The outcome of each profile that was shown."""
        return [answer]

    def as_json(self, answer: int) -> str:
        label = self.allowed[answer]
        return json.dumps({self.keys[0]: label if self.response.is_decision else answer}, ensure_ascii=False)

    def read(self, text: str, cut_off: bool = False) -> float | None:
        """The one answer in a reply's final text. A reply that was cut off must be an answer and nothing else."""
        values = values_of(text, self.keys)
        if not values:
            return self.from_text(text, cut_off)
        answers = set(map(self.from_json, values))
        return answers.pop() if len(answers) == 1 and (not cut_off or is_one_object(text)) else None

    def kept(self, text: str) -> tuple[str, ...]:
        return tuple("\n".join(dict.fromkeys(map(as_text, values_of(text, [key])))) for key in self.response.keep)

    def expected(self, chances: Sequence[float]) -> tuple[float, ...]:
        """Each profile's mean outcome, given the chance of each allowed answer."""
        by_profile = zip(*map(self.outcomes, self.allowed), strict=True)
        return tuple(math.fsum(o * p for o, p in zip(outcomes, chances, strict=True)) for outcomes in by_profile)
