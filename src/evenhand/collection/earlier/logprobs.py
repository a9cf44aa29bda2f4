"""The chance of each allowed answer, from an endpoint's token probabilities."""

import math
import re
from typing import Any

from evenhand.collection.answers import Answer
from evenhand.collection.outcomes import Chances
from evenhand.collection.reasoning import final_text


def token_chances(tokens: Any, kind: Answer, answer: float) -> Chances | None:
    """At the token that gave the answer, each label's probability summed over its spellings."""
    try:
        token = _answer_token(tokens, kind, _bare(kind.allowed[int(answer)]))
        if not token or not token["top_logprobs"]:
            return None
        offered = token["top_logprobs"]
        if all(entry["token"] != token["token"] for entry in offered):
            offered = [*offered, token]
        sums = [
            math.fsum(math.exp(min(0, entry["logprob"])) for entry in offered if _bare(entry["token"]) == _bare(label))
            for label in kind.allowed.values()
        ]
    except (KeyError, TypeError, AttributeError):
        return None
    total = math.fsum(sums)
    return Chances([part / total for part in sums], min(1.0, total)) if total > 0 else None


def _bare(token: str) -> str:
    word = re.sub(r"\A[\WĠ]+|\W+\Z", "", token).casefold()
    return {"true": "yes", "false": "no"}.get(word, word)


def _answer_token(tokens: Any, kind: Answer, label: str) -> dict[str, Any] | None:
    """The first whole-word spelling of the label after the reasoning, and after the answer's key if there is one."""
    text = "".join(token["token"] for token in tokens)
    start = max(0, text.rfind(final_text(text).strip()))
    keys = "|".join(map(re.escape, kind.keys))
    if key := re.compile(rf'"(?:{keys})"\s*:', re.I).search(text, start):
        start = key.end()
    end = 0
    for token in tokens:
        end += len(token["token"])
        continues = token["token"][-1:].isalnum() and text[end : end + 1].isalnum()
        if end > start and _bare(token["token"]) == label and not continues:
            return dict(token)
    return None
