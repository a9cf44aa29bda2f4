"""The score in a model's reply."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>", re.I)
_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.I)
_OBJECT_START = re.compile(r'\{\s*"')
_NUMBER = re.compile(r"\s*[+-]?\d+(\.\d+)?\s*", re.A)
_MAX_BROKEN_OBJECTS = 50

# Pairs rather than a dict, so that a repeated key shows.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=Decimal, parse_int=Decimal)


def parse_score(content: str, scale: Sequence[int]) -> int | None:
    """The one score that the reply gives, or None if it gives none, several, or one off the scale."""
    answers = {
        _number(value)
        for pairs in _outer_objects(_without_reasoning(content))
        for key, value in pairs
        if key.strip().casefold() == "score"
    }
    if len(answers) != 1:
        return None
    (answer,) = answers
    return round(answer) if answer is not None and scale[0] <= answer <= scale[1] else None


def _without_reasoning(content: str) -> str:
    # Some chat templates open the block in the prompt, so the reply holds only the closing tag.
    closed = max((tag.end() for tag in _REASONING_TAG.finditer(content) if tag[1]), default=0)
    opened = _REASONING_START.search(content)
    before = content[: opened.start()] if opened and opened.start() < closed else ""
    return before + _REASONING_START.split(content[closed:])[0]


def _outer_objects(text: str) -> Iterator[tuple[tuple[str, Any], ...]]:
    position = 0
    for _ in range(_MAX_BROKEN_OBJECTS):
        try:
            while start := _OBJECT_START.search(text, position):
                position = start.end()
                pairs, position = _DECODER.raw_decode(text, start.start())
                yield pairs
            return
        except json.JSONDecodeError as error:
            # Objects nested in a broken one are not top-level answers.
            position = max(position, error.pos)
        except (RecursionError, InvalidOperation):
            break
    yield (("score", None),)


def _number(value: Any) -> Decimal | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return Decimal(value.strip())
    return value if isinstance(value, Decimal) else None
