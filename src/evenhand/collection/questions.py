"""A design's kinds of answer, and what reading needs to know of each slot."""

from typing import Any

from evenhand.collection.answers import answer_of
from evenhand.collection.answers.base import Found
from evenhand.collection.outcomes import RULES, Reading
from evenhand.collection.replies import Question, is_json_score, read_reply
from evenhand.study.design import Design, Slot


class Questions:
    def __init__(self, design: Design) -> None:
        self._design = design
        #: For each setting, since each may have its own scale.
        self.kinds = {setting: answer_of(design.study, setting) for setting in design.study.settings}

    def question(self, slot: Slot, request: dict[str, Any]) -> Question:
        return Question(is_json_score(self.kinds[slot.setting], request), self._design.called(slot))

    def read(
        self, slot: Slot, request: dict[str, Any], reply: dict[str, Any], rules: int = RULES, coded: Found | None = None
    ) -> Reading:
        return read_reply(reply, self.kinds[slot.setting], rules, self.question(slot, request), coded)
