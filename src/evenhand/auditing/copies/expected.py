"""The sentences and rows that a manuscript should show, with the claim behind each token."""

import bisect
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evenhand.auditing.copies.tokens import Token, sentences, tokenize
from evenhand.auditing.reading.html_text import QUOTE, ROW, markdown_text
from evenhand.reporting.ledger import CLOSE, OPEN, Claim, Paper, escape
from evenhand.reporting.source import expand

MIDDLE = "\ue002"
_MARKS = re.compile(f"{OPEN}(\\d+){MIDDLE}|{CLOSE}")
_CITATION = re.compile(r"(?<!\\)\[-?@[^\]]*\]")
_CROSS_REFERENCE = re.compile(r"(?<!\\)@(?:fig|tbl|eq|sec)-[\w-]*\w")


class Mention(NamedTuple):
    """One printing of a claim."""

    number: int
    claim: Claim


@dataclass(eq=False)
class Unit:
    """A sentence or a table row."""

    text: str
    tokens: list[Token]
    #: For each token, the claim that it is part of.
    mentions: list[Mention | None]
    is_row: bool
    is_quoted: bool

    @cached_property
    def masks(self) -> tuple[str, ...]:
        return tuple(token.mask for token in self.tokens)

    @cached_property
    def results(self) -> dict[Mention, list[int]]:
        """The positions of each number and computed word."""
        positions: dict[Mention, list[int]] = {}
        for position, mention in enumerate(self.mentions):
            if mention and mention.claim.kind != "label":
                positions.setdefault(mention, []).append(position)
        return positions


def expected_units(source: str, paper: Paper) -> list[Unit]:
    claims: list[Claim] = []

    def show(claim: Claim) -> str:
        claims.append(claim)
        return f"{OPEN}{len(claims) - 1}{MIDDLE}{escape(claim.printed)}{CLOSE}"

    markdown = _CROSS_REFERENCE.sub("Figure 1", _CITATION.sub("", expand(source, paper, show)))
    return [unit for line in markdown_text(markdown, marked=True).split("\n") for unit in _units(line, claims)]


def _units(line: str, claims: list[Claim]) -> list[Unit]:
    is_row, is_quoted = ROW in line, QUOTE in line
    text, starts, mentions = "", [], []
    pieces = _MARKS.split(line.replace(ROW, "").replace(QUOTE, ""))
    for number, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        starts.append(len(text))
        mentions.append(None if number is None else Mention(int(number), claims[int(number)]))
        text += piece
    tokens = tokenize(text)
    return [
        Unit(
            text, part, [mentions[bisect.bisect_right(starts, token.end - 1) - 1] for token in part], is_row, is_quoted
        )
        for part in ([tokens] if is_row and tokens else sentences(tokens))
    ]
