"""The functions that the automatic report, and a manuscript written like it, call inline.

They keep no state, because Quarto evaluates each distinct expression once. It also evaluates them in
hidden parts, so a passage that these data lack prints nothing; `source.expand` refuses one in a shown part.
"""

import re
from urllib.parse import quote

from evenhand.reporting.ledger import Claim, Paper, escape, plain
from evenhand.reporting.prose import Markdown


class Script:
    """What `open_paper` returns. A manuscript calls its `say`, `figure`, `when` and `end`."""

    def __init__(self, paper: Paper, figures: str, *, with_provenance: bool) -> None:
        self._paper, self._figures, self._with_provenance = paper, figures, with_provenance

    def say(self, name: str) -> Markdown:
        """A computed passage, or one claim by its ledger key."""
        return Markdown(self._paper.text(name, self._show) or "")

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

    def _show(self, claim: Claim) -> str:
        if claim.kind == "label" or not self._with_provenance:
            return escape(claim.printed)
        facts = {"key": claim.key, "value": claim.value, "function": claim.function}
        if claim.key.startswith("edits"):
            facts["from"] = str(self._paper.edits_sha256)
        attributes = " ".join(f'data-{name}="{quote(str(fact), safe="/ ,+")}"' for name, fact in facts.items())
        text = re.sub(r"[&<>`|{}\\]", lambda match: f"&#{ord(match[0])};", plain(claim.printed))
        # Raw HTML passes Quarto's filters much faster than a Markdown span.
        return f'`<span class="num" {attributes}>{text}</span>`{{=html}}'
