"""What a server's error means for the collection."""

import re
from typing import Any

from evenhand.collection.bodies import mapping
from evenhand.collection.outcomes import Outcome, Reading
from evenhand.collection.prose.refusals import refusal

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
_ABOUT_CONTENT = re.compile(
    r"moderat|flagged|guardrail|content.?(?:policy|filter|management|safety)|safety.(?:system|check|filter)|"
    r"injection|(?:inappropriate|unsafe|harmful|prohibited|sensitive).content|usage (?:polic|guideline)",
    re.I,
)
_ABOUT_ACCESS = re.compile(
    r"region|countr|locat|access|permi|forbid|\bkey|account|project|organi|availab|allow|auth|\bban|terms|limit|"
    r"credit|disabled|block|denied|suspend|confirm|require",
    re.I,
)


def read_error(reply: dict[str, Any], error: Any, rules: int) -> Reading:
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
    if rules > 1 and str(fields.get("code")).lower() in _FILTERED:
        return Reading(Outcome.REFUSED, detail=detail)
    if code == 403:
        is_refusal = rules < 3 or _is_about_content(fields, message)
        return Reading(Outcome.REFUSED if is_refusal else Outcome.FORBIDDEN, detail=detail)
    if rules > 2 and fields.get("code") == "json_validate_failed":
        # Groq sends what the model wrote in place of JSON, which is often a refusal.
        is_refusal = bool(refusal(str(fields.get("failed_generation"))))
        return Reading(Outcome.REFUSED if is_refusal else Outcome.UNUSABLE, detail=detail)
    if code in (402, 408, 409, 429) or code >= 500:
        return Reading(Outcome.TRANSIENT, detail=detail)
    # OpenRouter keeps the provider's own words under metadata.raw.
    said = f"{message} {fields.get('param')} {mapping(fields.get('metadata')).get('raw')}"[:2_000]
    remedy = next((remedy for pattern, remedy in _REMEDIES if re.search(pattern, said, re.I)), "")
    return Reading(Outcome.REJECTED, detail=f"{detail} {remedy}".strip())


def _is_about_content(fields: dict[str, Any], message: str) -> bool:
    said = f"{fields.get('code')} {fields.get('type')} {message} {fields.get('metadata')}"[:4_000]
    if not message.startswith("<") and _ABOUT_CONTENT.search(said):
        return True
    # OpenRouter documents an error with the code 403 as its moderation's, so there it is one unless it says otherwise.
    return fields.get("code") == 403 and "status" not in fields and not _ABOUT_ACCESS.search(said)
