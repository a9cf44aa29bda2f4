"""The functions that a manuscript calls inline.

They keep no state, because Quarto evaluates each distinct expression once. It also evaluates them in
hidden parts, so a passage that these data lack prints nothing; `source.expand` refuses one in a shown part.
"""

from typing import NamedTuple
from urllib.parse import quote

from evenhand.analysis.reporting.ledger import Claim, Paper, escape


class Markdown(NamedTuple):
    text: str

    def _repr_markdown_(self) -> str:
        # Jupyter drops an empty representation and would print the object instead.
        return self.text or " "


class Script:
    def __init__(self, paper: Paper, figures: str) -> None:
        self._paper, self._figures = paper, figures

    def say(self, name: str) -> Markdown:
        """A computed passage, or one claim by its ledger key."""
        return Markdown(self._paper.text(name, self._span) or "")

    def figure(self, name: str) -> Markdown:
        alt = self._paper.text(f"{name}_alt", lambda claim: claim.printed)
        if alt is None:
            return Markdown("")
        # Quarto expands shortcodes inside attributes, where no escape protects them.
        alt = alt.translate(str.maketrans('{}<>"\\&', "()‹›”/+"))
        # Word takes its alt text from the brackets; the empty span stops them from becoming a second caption.
        return Markdown(f'![{escape(alt)}]({self._figures}/{name}.png){{fig-alt="{alt}" width=100%}}[]{{}}')

    def when(self, *conditions: str) -> Markdown:
        """Begin a part that shows only if every condition holds. "not x" holds where x does not."""
        return Markdown(f"::: {{.content-{'visible' if self._paper.holds(conditions) else 'hidden'}}}")

    def end(self) -> Markdown:
        return Markdown(":::")

    def _span(self, claim: Claim) -> str:
        if claim.kind == "label":
            return escape(claim.printed)
        key, value = (quote(str(part), safe="/ ,+") for part in (claim.key, claim.value))
        attributes = f'data-key="{key}" data-value="{value}" data-function="{claim.function}"'
        if claim.key.startswith("edits"):
            attributes += f' data-from="{self._paper.edits_sha256}"'
        return f"[{escape(claim.printed)}]{{.num {attributes}}}"
