"""The functions that a manuscript calls inline. Quarto runs them; the auditor reads the same calls without running code."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from evenhand.analysis.reporting.ledger import REFERENCE, Claim, Paper, escape
from evenhand.study.errors import InputError, suggestion

INLINE_CODE = re.compile(r"`\{python\}\s+([^`]+)`")


class Markdown(NamedTuple):
    text: str

    def _repr_markdown_(self) -> str:
        # Jupyter drops an empty representation and would print the object instead.
        return self.text or " "


class Script:
    def __init__(self, paper: Paper, figures: str = "", show: Callable[[Claim], str] | None = None) -> None:
        self._paper, self._figures, self._show = paper, figures, show or self._span
        self._hidden: list[bool] = []

    def say(self, name: str) -> Markdown:
        """A computed passage, or one claim by its ledger key."""
        if any(self._hidden):
            return Markdown("")
        if name in self._paper.claims:
            return Markdown(self._show(self._paper.claims[name]))
        return Markdown(
            REFERENCE.sub(lambda match: self._show(self._paper.claims[match[1]]), self._passage(name))
        )

    def figure(self, name: str) -> Markdown:
        if any(self._hidden):
            return Markdown("")
        alt = REFERENCE.sub(lambda match: self._paper.claims[match[1]].printed, self._passage(f"{name}_alt"))
        # Quarto expands shortcodes inside attributes, where no escape protects them.
        alt = alt.translate(str.maketrans('{}<>"\\&', "()‹›”/+"))
        return Markdown(f'![]({self._figures}/{name}.png){{fig-alt="{alt}" width=100%}}')

    def when(self, *conditions: str) -> Markdown:
        """Begin a part that shows only if every condition holds. "not x" holds where x does not."""
        for name in conditions:
            if name.removeprefix("not ") not in CONDITIONS:
                raise InputError(
                    f"The manuscript asks for the condition {name!r}. {suggestion(name, CONDITIONS)}"
                )
        holds = all(
            (name.removeprefix("not ") in self._paper.conditions) != name.startswith("not ")
            for name in conditions
        )
        self._hidden.append(not holds)
        return Markdown("" if holds else "::: {.content-hidden}")

    def end(self) -> Markdown:
        if not self._hidden:
            raise InputError("The manuscript has an end() with no when() before it.")
        return Markdown(":::" if self._hidden.pop() else "")

    @property
    def is_hidden(self) -> bool:
        return any(self._hidden)

    def _passage(self, name: str) -> str:
        if name not in self._paper.passages:
            hint = suggestion(name, [*self._paper.passages, *self._paper.claims])
            raise InputError(f"The manuscript asks for {name!r}, which these data do not give. {hint}")
        return self._paper.passages[name]

    def _span(self, claim: Claim) -> str:
        if claim.kind == "label":
            return escape(claim.printed)
        key, value = (quote(str(part), safe="/ ,+") for part in (claim.key, claim.value))
        attributes = f'data-key="{key}" data-value="{value}" data-function="{claim.function}"'
        if claim.key.startswith("edits"):
            attributes += f' data-from="{self._paper.edits_sha256}"'
        return f"[{escape(claim.printed)}]{{.num {attributes}}}"


#: What `when` can ask about.
CONDITIONS = (
    "replication", "study", "frozen", "simulated", "notes", "local", "hosted", "model", "several_models",
    "clusters", "few_clusters", "groups", "focal", "gap", "expected", "variants", "controls", "edits",
    "failures", "left_out", "pools", "example", "bootstrap",
)  # fmt: skip
