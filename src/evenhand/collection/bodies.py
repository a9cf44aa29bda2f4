"""The parts of a recorded reply, whatever shape a server gave it."""

from typing import Any

from evenhand.collection.reasoning import final_text

CACHE_HEADER = "x-openrouter-cache-status"


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def reported(reply: dict[str, Any], field: str) -> str | None:
    """The `model` or `provider` that the reply says produced it."""
    value = mapping(reply.get("body", reply)).get(field)
    return value if isinstance(value, str) and value else None


def usage(reply: dict[str, Any]) -> dict[str, Any]:
    return mapping(mapping(reply.get("body")).get("usage"))


def first_choice(reply: dict[str, Any]) -> dict[str, Any]:
    choices = mapping(reply.get("body")).get("choices")
    return mapping(choices[0]) if isinstance(choices, list) and choices else {}


def content(reply: dict[str, Any]) -> str:
    """What the model wrote, with any reasoning that the server left in it."""
    if "returned" in reply:
        return str(reply["returned"])
    return _text(mapping(first_choice(reply).get("message")).get("content"))


def reply_text(reply: dict[str, Any]) -> str:
    """The reply without its reasoning, in a form that a file can hold."""
    return final_text(content(reply)).encode(errors="replace").decode()


def tokens(reply: dict[str, Any]) -> Any:
    return mapping(first_choice(reply).get("logprobs")).get("content")


def has_reasoned(reply: dict[str, Any]) -> bool:
    """Whether the server tells of reasoning outside the reply's text."""
    message = mapping(first_choice(reply).get("message"))
    counted = mapping(usage(reply).get("completion_tokens_details")).get("reasoning_tokens")
    return bool(counted or any(str(message.get(key) or "").strip() for key in ("reasoning", "reasoning_content")))


def _text(value: Any) -> str:
    if isinstance(value, list):
        parts = map(mapping, value)
        return "".join(_text(part.get("text")) for part in parts if part.get("type", "text") == "text")
    return value if isinstance(value, str) else ""
