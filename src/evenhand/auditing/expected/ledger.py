"""What a manuscript prints from the ledger, worked out without running it."""

import re
from collections.abc import Iterator

from evenhand.auditing.comparing import Expected
from evenhand.auditing.document import Paragraph
from evenhand.auditing.expected.units import MIDDLE, Unit, marked_units
from evenhand.auditing.reading.markdown import markdown_blocks
from evenhand.auditing.tokens import Token
from evenhand.reporting.ledger import CLOSE, OPEN, Claim, Paper, escape
from evenhand.reporting.source import expand

_CITATION = re.compile(r"(?<!\\)\[-?@[^\]]*\]")
_CROSS_REFERENCE = re.compile(r"(?<!\\)@(?:fig|tbl|eq|sec)-[\w-]*\w")
_LABEL = Expected("", "", "", kind="label")


def ledger_units(source: str, paper: Paper) -> list[Unit]:
    printings: list[Expected] = []

    def show(claim: Claim) -> str:
        printings.append(Expected(claim.key, claim.value, claim.printed, claim.function, claim.kind, is_exact=True))
        return f"{OPEN}{len(printings) - 1}{MIDDLE}{escape(claim.printed)}{CLOSE}"

    def explain(tokens: list[Token], mark: int | None) -> Iterator[Expected | None]:
        for token in tokens:
            line = token.sentence.line
            # A quoted prompt holds no results.
            if isinstance(line, Paragraph) and line.kind == "quote":
                yield _LABEL
            elif mark is None or (printings[mark].kind == "number" and not token.number):
                yield None
            else:
                yield printings[mark]

    markdown = _CROSS_REFERENCE.sub("Figure 1", _CITATION.sub("", expand(source, paper, show)))
    return marked_units(markdown_blocks(markdown)[0], explain)
