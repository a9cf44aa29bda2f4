"""The top-level JSON objects in a model's text."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

_OBJECT_START = re.compile(r'\{\s*"')
_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z", re.I)
_MAX_BROKEN_OBJECTS = 50

# Pairs rather than a dict, so that a repeated key shows.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=Decimal, parse_int=Decimal)


def values_of(text: str, keys: Iterable[str]) -> list[Any]:
    """Every value under one of the keys, in any case. Text too broken to search adds None."""
    wanted = {key.strip().casefold() for key in keys}
    return [
        value
        for pairs in _outer_objects(text)
        for key, value in pairs
        if key is None or key.strip().casefold() in wanted
    ]


def is_one_object(text: str) -> bool:
    try:
        return isinstance(_DECODER.decode(_FENCE.sub("", text)), tuple)
    except (ValueError, RecursionError, InvalidOperation):
        return False


def as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return "; ".join(f"{key}: {as_text(item)}" for key, item in value)
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    # JSON can hold half a surrogate pair, which no file can.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _outer_objects(text: str) -> Iterator[tuple[tuple[str | None, Any], ...]]:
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
    yield ((None, None),)
