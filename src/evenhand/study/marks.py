"""The marks by which a prompt offers worded options, such as the 2 of "2) Disagree"."""

import re

from evenhand.study.schema import Response, Study


def marks(response: Response) -> list[str]:
    return response.labels or [str(number) for number in range(1, len(response.options) + 1)]


def asked_labels(study: Study, setting: str) -> list[str]:
    """What the setting's prompt asks the model to write for each option: its mark if it shows them, or its words."""
    response, own = study.response, study.settings[setting]
    if response.kind != "option":
        return response.options
    text = f"{own.system or study.system} {own.turns} {own.prompt}"
    ends = (marks(response)[0], marks(response)[-1])
    is_shown = all(re.search(rf"(?<![^\W_]){re.escape(mark)}(?![^\W_])", text) for mark in ends)
    return marks(response) if response.labels or is_shown else response.options
