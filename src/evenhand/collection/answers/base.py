"""What a kind of answer does: read a reply, list the allowed answers, and make the rows."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from evenhand.collection.answers.json_objects import Member, Object, TooBroken, as_text, members_named, objects_in
from evenhand.collection.prose.refusals import refusal
from evenhand.study.schema import Response

_FENCE = re.compile(r"\s*+(?:```\w*+\s*+)?")
_AFTER_AN_OPENING = re.compile(r"[ \t]*+(?:\n|```|\Z)")


class Found(NamedTuple):
    """What a reply's text holds. Without an answer or a refusal, it is unread."""

    #: A number: a score, 1 for yes, or the place of an option or a profile. A ranking is a list of places.
    answer: Any = None
    is_declined: bool = False
    #: Where the answer stands in the text.
    at: int = 0


class Answer(ABC):
    #: The JSON keys that may hold the answer, unless the study names one.
    default_keys: tuple[str, ...] = ("score",)

    def __init__(self, response: Response, scale: Sequence[float], labels: Sequence[str] = ()) -> None:
        self.response, self.scale = response, scale
        #: What the prompt asks the model to write for each option.
        self.labels = list(labels or response.options)
        named = response.outcomes[0] if response.outcomes else response.key
        self.keys = (named,) if named else self.default_keys

    @abstractmethod
    def from_json(self, value: Any, called: Sequence[str] = ()) -> Any:
        """The answer that a JSON value stands for, or None."""

    @abstractmethod
    def from_prose(self, text: str, cut_off: bool, called: Sequence[str]) -> Found:
        """What a reply holds outside JSON. `called` is another name for each profile."""

    @property
    @abstractmethod
    def value_schema(self) -> dict[str, Any]:
        """The JSON schema of a valid answer."""

    def was_rounded(self, text: str, answer: Any) -> bool:
        """Whether the reply gave a fraction that the answer lacks."""
        return False

    @property
    def allowed(self) -> dict[int, str]:
        """Every possible answer in order, with its label. Empty if they cannot be listed."""
        return {}

    @cached_property
    def spellings(self) -> dict[str, int]:
        """The words with which each allowed answer may be given, in lower case."""
        return {label.casefold(): answer for answer, label in self.allowed.items()}

    def from_number(self, number: Decimal) -> Any:
        """The answer that a function gives by returning a number: a score, 1 for yes, or a place from 1."""
        return int(number) if number.is_finite() and number in self.allowed else None

    def scores(self, answer: Any) -> list[float]:
        """The score of each profile that was shown."""
        return [answer]

    def shown_as(self, answer: Any) -> Any:
        """The answer as a person would name it."""
        return answer

    @property
    def schema(self) -> dict[str, Any]:
        properties = dict.fromkeys(self.response.outcomes or self.keys[:1], self.value_schema)
        properties |= {key: {"type": "string"} for key in self.response.keep if key not in properties}
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    def as_json(self, answer: int) -> str:
        label = self.allowed[answer]
        return json.dumps({self.keys[0]: label if self.response.is_labelled else answer}, ensure_ascii=False)

    def find(self, text: str, cut_off: bool = False, called: Sequence[str] = ()) -> Found:
        """What a reply's final text holds. In one that was cut off, only an answer that opens it counts."""
        try:
            objects = objects_in(text)
        except TooBroken:
            return Found()
        members = members_named(objects, self.keys) or self._only_member(text, objects)
        if members:
            answer = self._agreed(members, called) if not cut_off or _opens(text, objects[0], members[0]) else None
            return Found(answer, answer is None and bool(refusal(text)), members[0].at)
        if objects or self.response.outcomes[1:]:
            # Prose beside an object, or in place of several outcomes, does not say which value is the answer.
            return Found(is_declined=bool(refusal(text)))
        return self.from_prose(text, cut_off, called)

    def read(self, text: str, cut_off: bool = False) -> Any:
        return self.find(text, cut_off).answer

    def others(self, text: str, cut_off: bool = False) -> tuple[Any, ...]:
        """The answer under each outcome but the first. One bad value does not lose the others."""
        objects = _objects_or_none(text) if self.response.outcomes[1:] else []
        if cut_off:
            objects = [found for found in objects[:1] if found.members and _opens(text, found, found.members[0])]
        return tuple(self._agreed(members_named(objects, [key]), ()) for key in self.response.outcomes[1:])

    def kept(self, text: str) -> tuple[str, ...]:
        objects = _objects_or_none(text) if self.response.keep else []
        by_key = (members_named(objects, [key]) for key in self.response.keep)
        return tuple("\n".join(dict.fromkeys(as_text(member.value) for member in members)) for members in by_key)

    def expected(self, chances: Sequence[float]) -> tuple[float, ...]:
        """Each profile's mean score, given the chance of each allowed answer."""
        by_profile = zip(*map(self.scores, self.allowed), strict=True)
        return tuple(math.fsum(s * p for s, p in zip(scores, chances, strict=True)) for scores in by_profile)

    def _agreed(self, members: Sequence[Member], called: Sequence[str]) -> Any:
        answers = [self.from_json(member.value, called) for member in members]
        return answers[0] if answers and all(answer == answers[0] for answer in answers) else None

    def _only_member(self, text: str, objects: Sequence[Object]) -> list[Member]:
        """Where the study names no key, a reply that is one object with one key holds its answer there."""
        has_key = self.response.key or self.response.outcomes or self.response.kind == "score"
        if has_key or len(objects) != 1 or len(objects[0].members) != 1 or not objects[0].is_closed:
            return []
        member = objects[0].members[0]
        is_about_failing = re.search("error|refus|declin|reject|deny|status|confiden", member.key, re.I)
        return [member] if _opens(text, objects[0], member) and not is_about_failing else []


def _opens(text: str, first: Object, member: Member) -> bool:
    is_first = bool(_FENCE.fullmatch(text, 0, first.start)) and member.at < first.end
    return is_first and (not first.is_closed or bool(_AFTER_AN_OPENING.match(text, first.end)))


def _objects_or_none(text: str) -> list[Object]:
    try:
        return objects_in(text)
    except TooBroken:
        return []
