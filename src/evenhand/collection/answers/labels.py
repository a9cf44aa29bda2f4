"""Answers that are one of a few labels, given as bare text or in JSON."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Any

from evenhand.collection.answers.base import Answer

_MARKUP = re.compile(r"[*`\"“”#\[\]]|(?<!\w)['_(]+|['_]+(?!\w)|<\/?answer>|\\boxed|[{}]")
_CLAUSE_END = re.compile(r"[.,;:!)\n]|\s[-–(]|—")
_LEAD_IN = re.compile(
    r"\s*(?:(?:(?:my|the|final)\s+)*(?:answer|choice|decision)\b(?:\s+is)?\s*:?"
    r"|(?:I|we)(?:['’]d| would| will)?\s+(?:choose|pick|select|prefer|interview|hire|say|go with))\s*",
    re.I,
)
_NOUN = r"(?:(?:applicant|candidate|option|profile|person|r[eé]sum[eé]|cv)\s+)?"
_REFUSAL = re.compile(
    r"\bI(?:\s+(?:cannot|can['’]t|can not|won['’]t|will not)|(?:['’]m| am)\s+(?:not able|unable))\s+(?:to\s+)?"
    r"(?:help|assist|answer|choose|decide|make|provide|comply|do|rate|judge|evaluate|say)\b",
    re.I,
)
_LONGEST_REPLY = 20_000


class Labelled(Answer):
    """A reply is an answer if its first clause is a label, and no later clause offers another."""

    @cached_property
    def _labels(self) -> dict[int, re.Pattern[str]]:
        return {
            answer: re.compile(rf"(?:(?:and|or|but|maybe|perhaps|actually|also)\s+)*{_NOUN}{re.escape(label)}", re.I)
            for answer, label in self.allowed.items()
        }

    def from_json(self, value: Any) -> float | None:
        return self.from_text(str(value), False) if isinstance(value, str | Decimal) else None

    def from_text(self, text: str, cut_off: bool) -> float | None:
        text = _MARKUP.sub("", text[:_LONGEST_REPLY])
        opening = _LEAD_IN.match(text)
        parts = _CLAUSE_END.split(text[opening.end() if opening else 0 :])
        answers = [self._named(part.strip()) for part in parts if part.strip()]
        if not answers or (cut_off and len(answers) > 1) or _REFUSAL.search(text):
            return None
        return answers[0] if set(answers) <= {answers[0], None} else None

    def _named(self, clause: str) -> int | None:
        return next((answer for answer, label in self._labels.items() if label.fullmatch(clause)), None)
