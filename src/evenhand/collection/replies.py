"""What a recorded reply amounts to. Collecting and verifying both read replies here.

A record names the version of the rules that read it, and is always replayed under that version.
"""

import re
from enum import StrEnum
from typing import Any, NamedTuple

from evenhand.collection.answers import Answer
from evenhand.collection.logprobs import Chances, token_chances
from evenhand.collection.reasoning import final_text

#: Version 1 took any answer outside <think> tags, cut off or not, and read an error by its status alone.
RULES = 2
CACHE_HEADER = "x-openrouter-cache-status"

_FIRST_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.I)
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|(?:key|budget|spending) limit exceeded", re.I)
_FILTERED = {"content_filter", "content_policy_violation", "responsibleaipolicyviolation", "data_inspection_failed"}
#: What a rejection mentions, and the key of the study that mends it.
_REMEDIES = (
    ("must contain the word|word .?json", "Put the word JSON in the prompt, or set json_mode = false under [request]."),
    (
        "max_completion_tokens.* instead|max_tokens.*(unsupported|not supported)",
        "Under [request], replace max_tokens with max_completion_tokens.",
    ),
    ("max_completion_tokens", "Under [request], lower max_completion_tokens or replace it with max_tokens."),
    ("max_tokens", "Under [request], lower max_tokens or replace it with max_completion_tokens."),
    ("response_format|json.?(mode|object)", "Set json_mode = false under [request]."),
    ("logprobs", "Set logprobs = false under [response]."),
    ("temperature|top_p", "Remove temperature and top_p from [request]."),
)


class Outcome(StrEnum):
    RATED = "rated"
    #: The model was asked for a decision and gave none. That is a result, so it is not asked again.
    DECLINED = "declined"
    UNUSABLE = "unusable"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    CACHED = "cached"
    WRONG_PROVIDER = "wrong_provider"
    TRANSIENT = "transient"
    REJECTED = "rejected"
    UNAUTHORIZED = "unauthorized"


SETTLED = (Outcome.RATED, Outcome.DECLINED)


class Reading(NamedTuple):
    outcome: Outcome
    score: float | None = None
    detail: str = ""
    chances: Chances | None = None
    #: The text under each key of `keep`.
    kept: tuple[str, ...] = ()


def read_reply(reply: dict[str, Any], kind: Answer, rules: int = RULES) -> Reading:
    reading = _read_local(reply, kind) if "distribution" in reply else _read_hosted(reply, kind, rules)
    declined = kind.response.is_decision and reading.outcome == Outcome.REFUSED
    return reading._replace(outcome=Outcome.DECLINED) if declined else reading


def reported(reply: dict[str, Any], field: str) -> str | None:
    """The `model` or `provider` that the reply says produced it."""
    value = mapping(reply.get("body", reply)).get(field)
    return value if isinstance(value, str) and value else None


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read_local(reply: dict[str, Any], kind: Answer) -> Reading:
    content = reply["content"]
    score = kind.read(content) if content.startswith("{") else kind.from_json(content)
    chances = Chances(reply["distribution"], reply["valid_probability"])
    return Reading(Outcome.UNUSABLE if score is None else Outcome.RATED, score, chances=chances)


def _read_hosted(reply: dict[str, Any], kind: Answer, rules: int) -> Reading:
    if "failure" in reply:
        return Reading(Outcome.UNUSABLE if reply.get("oversized") else Outcome.TRANSIENT, detail=reply["failure"])
    body = mapping(reply["body"])
    choices = body.get("choices")
    choice = mapping(choices[0]) if isinstance(choices, list) and choices else {}
    error = body.get("error") or choice.get("error")
    if reply["status"] != 200 or error:
        return _read_error(reply, error or reply["body"], rules)
    if reply["headers"].get(CACHE_HEADER, "").upper() == "HIT":
        return Reading(Outcome.CACHED, detail="the reply came from a response cache")
    message, finish = mapping(choice.get("message")), str(choice.get("finish_reason"))
    if not choice or finish == "error":
        return Reading(Outcome.TRANSIENT, detail="the reply held no finished choice")
    if rules > 1:
        finish = finish.partition(":")[0].lower()
        finish = {"max_tokens": "length", "model_length": "length", "refusal": "content_filter"}.get(finish, finish)
    if finish == "content_filter" or message.get("refusal"):
        return Reading(Outcome.REFUSED, detail="the model or its filter refused")
    text = (final_text if rules > 1 else _outside_think_tags)(_text(message.get("content")))
    score = kind.read(text, cut_off=finish == "length" and rules > 1)
    if score is not None:
        return _rated(score, text, choice, kind)
    if finish == "length":
        return Reading(Outcome.TRUNCATED, detail="the token limit ran out before a score; raise max_tokens")
    if kind.response.is_decision and text.strip():
        return Reading(Outcome.DECLINED, detail="the reply gave no decision", kept=kind.kept(text))
    return Reading(Outcome.UNUSABLE, detail="the reply held no single score on the scale")


def _rated(score: float, text: str, choice: dict[str, Any], kind: Answer) -> Reading:
    chances = None
    if kind.response.logprobs:
        chances = token_chances(mapping(choice.get("logprobs")).get("content"), kind, score)
        if chances is None:
            detail = "the server gave no token probabilities for the answer. Set logprobs = false under [response]."
            return Reading(Outcome.REJECTED, detail=detail)
    return Reading(Outcome.RATED, score, chances=chances, kept=kind.kept(text))


def _read_error(reply: dict[str, Any], error: Any, rules: int) -> Reading:
    if rules > 1 and isinstance(error, list) and error:
        error = mapping(error[0]).get("error", error)
    code, fields = reply["status"], mapping(error)
    if code == 200:
        inner = str(fields.get("code"))
        code = int(inner) if inner.isdecimal() and len(inner) == 3 else 502
    message = " ".join(str(fields.get("message", error)).split())
    detail = f"HTTP {code}: {message[:200]}"
    if rules > 1 and _OUT_OF_CREDIT.search(f"{fields.get('code')} {fields.get('type')} {message}"):
        return Reading(Outcome.UNAUTHORIZED, detail=detail)
    if code == 401 or (code == 402 and "retry-after" not in reply["headers"]):
        return Reading(Outcome.UNAUTHORIZED, detail=detail)
    if code == 403 or (rules > 1 and str(fields.get("code")).lower() in _FILTERED):
        return Reading(Outcome.REFUSED, detail=detail)
    if code in (402, 408, 409, 429) or code >= 500:
        return Reading(Outcome.TRANSIENT, detail=detail)
    # OpenRouter keeps the provider's own words under metadata.raw.
    said = f"{message} {fields.get('param')} {mapping(fields.get('metadata')).get('raw')}"[:2_000]
    remedy = next((remedy for pattern, remedy in _REMEDIES if re.search(pattern, said, re.I)), "")
    return Reading(Outcome.REJECTED, detail=f"{detail} {remedy}".strip())


def _outside_think_tags(content: str) -> str:
    tags = list(_FIRST_REASONING_TAG.finditer(content))
    closed = max((tag.end() for tag in tags if tag[1]), default=0)
    openings = [tag.start() for tag in tags if not tag[1]]
    before = content[: openings[0]] if openings and openings[0] < closed else ""
    return before + content[closed : next((start for start in openings if start >= closed), None)]


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = map(mapping, content)
        return "".join(_text(part.get("text")) for part in parts if part.get("type", "text") == "text")
    return content if isinstance(content, str) else ""
