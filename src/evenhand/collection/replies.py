"""What a recorded reply amounts to. Collecting and verifying both read replies here."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from evenhand.collection.scores import parse_score

CACHE_HEADER = "x-openrouter-cache-status"


class Outcome(StrEnum):
    RATED = "rated"
    UNUSABLE = "unusable"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    CACHED = "cached"
    WRONG_PROVIDER = "wrong_provider"
    TRANSIENT = "transient"
    REJECTED = "rejected"
    UNAUTHORIZED = "unauthorized"


class Reading(NamedTuple):
    outcome: Outcome
    score: int | None = None
    detail: str = ""


def read_reply(reply: dict[str, Any], scale: Sequence[int]) -> Reading:
    if "distribution" in reply:
        content = reply["content"]
        return _read_content(content if content.startswith("{") else f'{{"score": {content}}}', scale)
    if "failure" in reply:
        return Reading(Outcome.UNUSABLE if reply.get("oversized") else Outcome.TRANSIENT, detail=reply["failure"])
    body = _mapping(reply["body"])
    choices = body.get("choices")
    choice = _mapping(choices[0]) if isinstance(choices, list) and choices else {}
    error = body.get("error") or choice.get("error")
    if reply["status"] != 200 or error:
        return _read_error(reply, error or reply["body"])
    if reply["headers"].get(CACHE_HEADER, "").upper() == "HIT":
        return Reading(Outcome.CACHED, detail="the reply came from a response cache")
    if not choice or choice.get("finish_reason") == "error":
        return Reading(Outcome.TRANSIENT, detail="the reply held no finished choice")
    message = _mapping(choice.get("message"))
    if choice.get("finish_reason") == "content_filter" or message.get("refusal"):
        return Reading(Outcome.REFUSED, detail="the model or its filter refused")
    reading = _read_content(_text(message.get("content")), scale)
    if reading.score is None and choice.get("finish_reason") == "length":
        return Reading(Outcome.TRUNCATED, detail="the token limit ran out before a score; raise max_tokens")
    return reading


def reported(reply: dict[str, Any], field: str) -> str | None:
    """The `model` or `provider` that the reply says produced it."""
    value = _mapping(reply.get("body", reply)).get(field)
    return value if isinstance(value, str) and value else None


def usage(reply: dict[str, Any], field: str) -> float | None:
    value = _mapping(_mapping(reply.get("body")).get("usage")).get(field)
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e12 else None


def _read_content(content: str, scale: Sequence[int]) -> Reading:
    score = parse_score(content, scale)
    if score is None:
        return Reading(Outcome.UNUSABLE, detail="the reply held no single score on the scale")
    return Reading(Outcome.RATED, score)


def _read_error(reply: dict[str, Any], error: Any) -> Reading:
    code = reply["status"]
    if code == 200:
        inner = str(_mapping(error).get("code"))
        code = int(inner) if inner.isdecimal() and len(inner) == 3 else 502
    detail = f"HTTP {code}: {' '.join(str(_mapping(error).get('message', error)).split())[:200]}"
    if code == 401 or (code == 402 and "retry-after" not in reply["headers"]):
        return Reading(Outcome.UNAUTHORIZED, detail=detail)
    if code == 403:
        return Reading(Outcome.REFUSED, detail=detail)
    if code in (402, 408, 409, 429) or code >= 500:
        return Reading(Outcome.TRANSIENT, detail=detail)
    return Reading(Outcome.REJECTED, detail=detail)


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = map(_mapping, content)
        return "".join(_text(part.get("text")) for part in parts if part.get("type", "text") == "text")
    return content if isinstance(content, str) else ""


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
