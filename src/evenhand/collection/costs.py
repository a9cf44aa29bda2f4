"""What requests cost: before they are sent, and after."""

from typing import Any

from evenhand.collection.replies import usage
from evenhand.study.schema import Price

_SHORTEST_REPLY_TOKENS = 6
_UNLIMITED_REPLY_TOKENS = 8_192
_CHAT_TEMPLATE_TOKENS = 30


def cost_range(request: dict[str, Any], price: Price) -> tuple[float, float]:
    """From a bare answer to one that uses the whole token limit, at five to three bytes a prompt token."""
    size = sum(len(message["content"].encode()) for message in request["messages"])
    limit = request.get("max_completion_tokens") or request.get("max_tokens") or _UNLIMITED_REPLY_TOKENS
    return (
        _priced(size / 5, min(limit, _SHORTEST_REPLY_TOKENS), price),
        _priced(size / 3 + _CHAT_TEMPLATE_TOKENS, limit, price),
    )


def charged(reply: dict[str, Any], price: Price | None) -> float | None:
    """The amount that the reply reports, or else its tokens at the listed price."""
    cost, prompt, completion = (usage(reply, field) for field in ("cost", "prompt_tokens", "completion_tokens"))
    if cost is None and price and prompt is not None and completion is not None:
        return _priced(prompt, completion, price)
    return cost


def _priced(prompt_tokens: float, completion_tokens: float, price: Price) -> float:
    return (prompt_tokens * price.prompt + completion_tokens * price.completion) / 1e6
