"""What a finished reply amounted to."""

import re
from typing import Any

from evenhand.collection.answers import Answer
from evenhand.collection.earlier.answers import kept, read
from evenhand.collection.earlier.logprobs import token_chances
from evenhand.collection.outcomes import Outcome, Reading
from evenhand.collection.reasoning import final_text

_FIRST_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.I)


def read_content(content: str, cut_off: bool, tokens: Any, kind: Answer, rules: int) -> Reading:
    text = final_text(content) if rules > 1 else _outside_think_tags(content)
    score = read(kind, text, cut_off and rules > 1)
    if score is not None:
        chances = token_chances(tokens, kind, score) if kind.response.logprobs else None
        if kind.response.logprobs and chances is None:
            return Reading(Outcome.REJECTED)
        return Reading(Outcome.RATED, score, chances=chances, kept=kept(kind, text))
    if cut_off:
        return Reading(Outcome.TRUNCATED)
    if kind.response.is_decision and text.strip():
        return Reading(Outcome.DECLINED, kept=kept(kind, text))
    return Reading(Outcome.UNUSABLE)


def _outside_think_tags(content: str) -> str:
    tags = list(_FIRST_REASONING_TAG.finditer(content))
    closed = max((tag.end() for tag in tags if tag[1]), default=0)
    openings = [tag.start() for tag in tags if not tag[1]]
    before = content[: openings[0]] if openings and openings[0] < closed else ""
    return before + content[closed : next((start for start in openings if start >= closed), None)]
