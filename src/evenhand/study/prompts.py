"""Filling, editing and hashing prompts."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from evenhand.study.schema import PLACEHOLDER, Study, Variant
from evenhand.study.stimuli import Stimuli
from evenhand.study.tasks import Shown


@dataclass(frozen=True)
class Prompt:
    user: str
    system: str | None = None

    @cached_property
    def sha256(self) -> str:
        text = self.user if self.system is None else f"{self.system}\0{self.user}"
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def messages(self) -> list[dict[str, str]]:
        opening = [] if self.system is None else [{"role": "system", "content": self.system}]
        return [*opening, {"role": "user", "content": self.user}]

    @property
    def text(self) -> str:
        return self.user if self.system is None else f"{self.system}\n{self.user}"


def template(study: Study, setting: str, variant: str) -> Prompt:
    """The prompt with its placeholders, after the edits that mention a placeholder."""
    edit = study.edits.get(variant) or Variant()
    user = edit.prompts.get(setting, study.settings[setting].prompt)
    user = "\n".join(part for part in (edit.prepend, user, edit.append) if part)
    system = edit.system or study.settings[setting].system or study.system
    return _replace(Prompt(user, system), _replacements(edit, on_template=True))


class Wording:
    """The text of one setting under one variant."""

    def __init__(self, study: Study, setting: str, variant: str) -> None:
        self._study, self._edit = study, study.edits.get(variant) or Variant()
        self.blank = template(study, setting, variant)
        self.profile = _replace(Prompt(study.settings[setting].profile or ""), _replacements(self._edit, True)).user

    def fill(self, shown: Sequence[tuple[Shown, Mapping[str, str]]], stimuli: Mapping[str, Stimuli]) -> Prompt:
        """Each text is scanned once, so that whatever fills a place is never read as a template."""

        def filled(text: str, position: int) -> str:
            def value(name: str) -> str:
                (_, rows), wordings = shown[position]
                if name in wordings:
                    return wordings[name]
                if name in self._study.response.options:
                    return filled(self.profile, self._study.response.options.index(name))
                table, _, column = name.partition(".")
                return stimuli[table].cell(rows[list(stimuli).index(table)], column)

            return PLACEHOLDER.sub(lambda match: value(match[1]), text)

        prompt = Prompt(filled(self.blank.user, 0), self.blank.system and filled(self.blank.system, 0))
        return _replace(prompt, _replacements(self._edit, on_template=False))


def _replacements(edit: Variant, on_template: bool) -> dict[str, str]:
    return {old: new for old, new in edit.replace.items() if ("{{" in old + new) == on_template}


def _replace(prompt: Prompt, replacements: Mapping[str, str]) -> Prompt:
    for old, new in replacements.items():
        prompt = Prompt(prompt.user.replace(old, new), prompt.system and prompt.system.replace(old, new))
    return prompt
