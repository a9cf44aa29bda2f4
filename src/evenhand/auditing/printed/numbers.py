"""The numbers of a text, however they were typeset."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from evenhand.auditing.copies.tokens import NOT_RESULTS, SPELT, references_start
from evenhand.auditing.reading.scripts import RAISED, lowered

#: Stands for each number in a `Sentence.shape`.
SLOT = "\ue007"

_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{marks})\d{{3}}(?!\d))+"
_NUMBER = r"""
    (?<![\w.])(?<![^\W\d][-‐])
    (?P<sign>(?<![\d%)])[-−–‐‑](?![ ])|(?<=[=(\[,;:<>])[ ]?[-−–][ ]|(?<![\d%)][ ])−[ ])?
    (?P<body>
        (?:(?<=[=<>])|(?<=[=<>][ ]))\d*\.\d+[ ]\d{{1,2}}(?=[,;)\]]|\.(?!\d)|$)
      | 0[ ]?[.,·](?:[ ]?)\d+(?!\.\d)
      | (?<=[=<>][ ])\d*(?:\.[ ]|[ ]\.)\d+(?![ ]?[A-Za-z]{{2}}) | (?<=[=<>])\d*\.[ ]\d+(?![ ]?[A-Za-z]{{2}})
      | (?:(?<=[=<>])|(?<=[=<>][ ])|(?<=[=<>][ ][-−]))\d*,\d\d?(?![\d.]*\d)
      | (?:{grouped}|\d+)(?:{point}\d+)? | {bare}\d+
    )
    (?:[eE](?P<power>[-−+]?\d{{1,3}})
      | [ ]?[×x*·][ ]?10(?:\^\(?(?P<caret>[-−]?\d{{1,3}})\)?|(?P<raised>[{raised}]{{1,4}})))?
    (?![^\W\d{raised}x]|\.\d|x[^\W\d])
    (?P<percent>[ \u00a0\u2009\u202f]?(?:%|per[ ]?cent\b))?
    (?P<stars>[ ]?(?:[*∗]{{1,3}}(?![ ]?[p\d])|[†+](?![\d ])))?
  | (?<![\w-])(?P<word>(?i:{words}))(?![\w-])
"""
_WORDS = "|".join(word for word in SPELT if word not in ("none", "one", "zero"))
_SPACES = r"[ '’\u00a0\u2009\u202f]"
_PATTERNS = {
    comma: re.compile(
        _NUMBER.format(
            grouped=_GROUPED.format(marks=_SPACES + (r"|\.(?=\d{3}[.,]\d)" if comma else "|,")),
            point="[.,·]" if comma else "[.·]",
            bare=r"\.",
            raised=RAISED,
            words=_WORDS,
        ),
        re.X,
    )
    for comma in (False, True)
}
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\bvs)(?<!\bal)(?<!\bFig)(?<!\bEq)[.!?][\"”’)]*[ ]+(?=[A-Z“\"(]|\d+ [a-z])"
)
_TWO_DEGREES = re.compile(r"(\bF[ ]?[(\[][ ]?\d+(?:\.\d+)?),")
_REFERENCE = re.compile(r"\b(?:19|20)\d\d[a-z]?\b|\bdoi\b|\bpp?\. ")
_INTERVAL_OF_WHOLES = re.compile(r"\[\d+\s*[,–-]\s*\d+\]")


@dataclass(frozen=True)
class Printed:
    """A number, and what it can have been before it was rounded."""

    text: str
    value: float
    #: One unit of its last digit.
    step: float
    start: int = 0
    percent: bool = False
    stars: int = 0
    #: "<" or ">" if the number is only a bound.
    bound: str = ""
    is_word: bool = False

    @classmethod
    def of(cls, text: str) -> "Printed":
        return cls(text, float(text), 10.0 ** -len(text.partition(".")[2]))

    @property
    def digits(self) -> int:
        return round(-math.log10(self.step)) if 0 < self.step < 1 else 0

    @property
    def slack(self) -> float:
        return self.step * (0.5 + 1e-7)

    def range(self, cut: bool = False) -> tuple[float, float]:
        """With `cut`, its further digits may have been dropped and not rounded."""
        if self.bound:
            return (-float("inf"), self.value) if self.bound == "<" else (self.value, float("inf"))
        outward, is_negative = self.slack * (1 + cut), self.value < 0 or self.text[0] in "-−–"
        return self.value - (outward if is_negative else self.slack), self.value + (
            self.slack if is_negative else outward
        )


@dataclass(frozen=True)
class Sentence:
    """A sentence or a table row. In `shape` each number is one SLOT, so that patterns need not know its form."""

    text: str
    start: int
    shape: str
    numbers: list[Printed]
    #: The number of its line, which is its paragraph.
    line: int

    @property
    def is_row(self) -> bool:
        return "\t" in self.text

    def at(self, offset: int) -> Printed:
        """The number whose SLOT is at this place in `shape`."""
        return self.numbers[self.shape.count(SLOT, 0, offset)]


def read_sentences(text: str) -> list[Sentence]:
    pattern = _PATTERNS[
        len(re.findall(r"(?<![\d(\[.])\d+,\d\d?(?![\d.,]*\d)|\b0,\d", text)) > len(re.findall(r"\.\d", text))
    ]
    found, start, references = [], 0, references_start(text)
    for number, line in enumerate(text.split("\n")):
        is_reference = start >= references and "\t" not in line and _REFERENCE.search(line) and "=" not in line
        ends = [] if "\t" in line or is_reference else [match.end() for match in _SENTENCE_END.finditer(line)]
        for begin, end in zip([0, *ends], [*ends, len(line)], strict=True):
            part = line[begin:end].rstrip(" ")
            numbers = [] if is_reference else list(_numbers(part, start + begin, pattern))
            shape, position = "", 0
            for printed in numbers:
                shape += part[position : printed.start - start - begin] + SLOT
                position = printed.start - start - begin + len(printed.text)
            found.append(Sentence(part, start + begin, shape + part[position:], numbers, number))
        start += len(line) + 1
    return found


def _numbers(text: str, offset: int, pattern: re.Pattern[str]) -> Iterator[Printed]:
    def blank(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 12) : match.start()]
        is_result = (
            "=" in match[0]
            or match[0][:2].lower() == "p."
            or (_INTERVAL_OF_WHOLES.fullmatch(match[0]) and re.search(r"CI|interval|F ?$", before))
        )
        return match[0] if is_result or "\t" in match[0] else "\0" * len(match[0])

    scanned = _TWO_DEGREES.sub(r"\1;", NOT_RESULTS.sub(blank, text)).replace("\u00a0", " ")
    for match in pattern.finditer(scanned):
        if match["word"]:
            yield Printed(match[0], SPELT[match["word"].lower()], 1, offset + match.start(), is_word=True)
            continue
        body = re.sub(_SPACES, "", match["body"]).replace("·", ".")
        is_decimal_comma = pattern is _PATTERNS[True] or not re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", body)
        body = body.replace(".", "").replace(",", ".") if "," in body and is_decimal_comma else body.replace(",", "")
        exponent = lowered(match["power"] or match["caret"] or match["raised"] or "0").replace("−", "-")
        if body.count(".") > 1 or not re.fullmatch(r"[-+]?\d+", exponent) or abs(int(exponent)) + len(body) > 300:
            continue
        bound = re.search(r"([<>≤≥])=?[ ]?$", scanned[max(0, match.start() - 3) : match.start()])
        yield Printed(
            text[match.start() : match.end()],
            float(f"{'-' * bool(match['sign'])}{body}e{exponent}"),
            10.0 ** (int(exponent) - len(body.partition(".")[2])),
            offset + match.start(),
            percent=bool(match["percent"]),
            stars=len(re.findall("[*∗]", match["stars"] or "")),
            bound={"≤": "<", "≥": ">"}.get(bound[1], bound[1]) if bound else "",
        )
