"""Text as words, numbers and direction words, without the numbers that are not results."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from evenhand.auditing.reading.scripts import RAISED
from evenhand.reporting.ledger import NUMBER_WORDS

_PAIRS = (
    ("higher", "lower"), ("highest", "lowest"), ("positive", "negative"), ("excludes", "includes"), ("yes", "no"),
    ("passed", "failed"), ("above", "below"), ("top", "bottom"), ("larger", "smaller"), ("largest", "smallest"),
    ("most", "least"), ("inside", "outside"), ("secondhighest", "secondlowest"),
)  # fmt: skip
OPPOSITES = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}
_SYNONYMS = {"exclude": "excludes", "include": "includes", "greater": "higher", "women": "woman", "men": "man"}

_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SPELT = {word: value for value, word in enumerate(NUMBER_WORDS)} | {"none": 0}
SPELT |= {
    ten + ("" if unit == 0 else NUMBER_WORDS[unit]): 20 + 10 * i + unit
    for i, ten in enumerate(_TENS)
    for unit in range(10)
}
_COUNTED = re.compile(
    r"\s+(of|out|model|developer|rating|point|setting|group|effect|profile|cluster|time|repetition|contrast)s?\b", re.I
)

_YEAR = r"(?:(?:19|20)\d\d[a-z]?|n\.d\.)"
NOT_RESULTS = re.compile(
    rf"""
      \b(?:fig(?:ure)?s?|tables?|eq(?:uation)?s?|sections?|appendix|pages?|pp?(?=\.))\.?\s*
        [A-Z]?\d+(?:\.\d+)?[a-z]?\b(?:[–-]\d+\b(?!\.\d))?(?:\s(?:and|of)\s\d+\b(?![.,]\d|\s+of))?
    | \((?:[^()\d]{{0,120}}{_YEAR})+(?:,\s*(?:pp?\.\s*)?\d+(?:[–-]\d+)?)?\)
    | \[\d{{1,3}}(?:\s*[,–-]\s*\d{{1,3}})*\]
    | \b(?:https?://|doi:|arxiv:)\s?\S+
    | \b(?:\d{{1,2}}\s)?(?:january|february|march|april|may|june|july|august|september|october|november|december)
        (?:\s\d{{1,2}},)?\s{_YEAR}
    | ^\d{{1,2}}(?:\.\d)*\.?[ ](?=(?-i:[A-Z])[^\n.\d]{{0,80}}$)
    | ^\(\d{{1,2}}\)$
    """,
    re.I | re.M | re.X,
)
_REFERENCES_HEADING = re.compile(r"^(?:\d+\.? )?(?:references|bibliography|works cited)\s*$", re.I | re.M)
_VOLUME_AND_PAGES = re.compile(
    r"\b\d+\s*(?:\(\d+\)\s*[:,]|:)\s*(?:pp?\.\s*)?\w+(?:\s?[–-]\s?\d+)?|\b\d+\s?\(\d+\)|^\d+\.\s", re.M
)
_TOKEN = re.compile(
    r"""
      (?P<date>\d{4}-\d\d-\d\d\b)
    | (?:(?<![^\WpP])(?P<bound>[<>≤≥])\s?)?
      (?:(?P<minus>−\s?|(?<![\w%)])[-–‐‑]|\bminus\s))?
      (?P<digits>(?:\d{1,3}(?:[,'’\u2009\u202f\u00a0]\d{3})+(?!\d)|\d++)(?:\.\d++)?+|(?<![\w.])\.\d++)
      (?:[eE](?P<power>[-−+]?\d{1,3}))?(?![^\W\d])
      (?P<percent>\s?%|\sper\s?cent\b)?
    | (?P<word>[^\W_]+(?:[-‐‑\u00ad'’_]+[^\W_]+|\.\d[^\W_]*)*)(?P<spelt_percent>\sper\s?cent\b)?
    """,
    re.X,
)
_RAISED = re.compile(f"[{RAISED}]+")
_CONFIDENCE_LEVEL = re.compile(r"9[059] ?%\s+(?:\S+\s+)?(?:CIs?|intervals?)\b")
_SENTENCE_BREAK = re.compile(r"\n|•|[.!?][\"”’)\]]*\s")

Kind = Literal["word", "number", "direction"]


@dataclass(slots=True)
class Token:
    kind: Kind
    #: A word in lower case, without hyphens.
    key: str
    start: int
    end: int
    opens_sentence: bool = False
    opens_clause: bool = False
    value: float = 0.0
    digits: int = 0
    percent: bool = False
    #: "<" or ">" if the number is only a bound.
    bound: str = ""
    #: A year or a number word, which is a result only where the manuscript has one.
    weak: bool = False

    @property
    def mask(self) -> str:
        """What stays the same when the result changes."""
        return self.key if self.kind == "word" else "#" if self.kind == "number" else "^"


def references_start(text: str) -> int:
    return max((heading.end() for heading in _REFERENCES_HEADING.finditer(text)), default=len(text))


def tokenize(text: str, *, keep_all: bool = False) -> list[Token]:
    """Positions refer to `text`. Citations and the like are passed over, or with `keep_all` are weak numbers."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    split, text = references_start(text), _RAISED.sub(blank, text)
    results = NOT_RESULTS.sub(blank, text[:split] + _VOLUME_AND_PAGES.sub(blank, text[split:]))
    text = text if keep_all else results
    tokens: list[Token] = []
    position = depth = 0
    for match in _TOKEN.finditer(text):
        token, between = _token(match), text[position : match.start()]
        position = match.end()
        if keep_all and token.kind == "number":
            token.weak |= results[position - 1] == " " or bool(_CONFIDENCE_LEVEL.match(text, match.start()))
        token.opens_sentence = not tokens or bool(_SENTENCE_BREAK.search(between))
        depth = 0 if token.opens_sentence else max(0, depth + between.count("(") - between.count(")"))
        token.opens_clause = depth == 0 and ("," in between or ";" in between or token.key in ("and", "but", "while"))
        # "1 to 2", "1–2" and "[1, 2]" are one range.
        if token.kind == "number" and [t.mask for t in tokens[-2:]] == ["#", "to"]:
            tokens.pop()
        tokens.append(token)
    return tokens


def _token(match: re.Match[str]) -> Token:
    if digits := match["digits"]:
        power = max(-300, min(300, int((match["power"] or "0").replace("−", "-"))))
        value = float(f"{re.sub(r'[^0-9.]', '', digits) or 0}e{power}") * (-1 if match["minus"] else 1)
        return Token(
            "number",
            f"{value:.15g}",
            *match.span(),
            value=value,
            digits=len(digits.partition(".")[2]) - power,
            percent=bool(match["percent"]),
            bound={"≤": "<", "≥": ">"}.get(match["bound"], match["bound"] or ""),
            weak=bool(re.fullmatch(_YEAR, match[0])) and not _counts_something(match),
        )
    key = unicodedata.normalize("NFKC", match["date"] or match["word"]).casefold()
    key = key if key.isalnum() else re.sub(r"[\W_]", "", key)
    if key in SPELT:
        percent = bool(match["spelt_percent"])
        weak = not percent and (not _counts_something(match) or key in ("one", "none"))
        return Token("number", str(SPELT[key]), *match.span(), value=SPELT[key], percent=percent, weak=weak)
    key = _SYNONYMS.get(key, key)
    return Token("direction" if key in OPPOSITES else "word", key, *match.span())


def _counts_something(match: re.Match[str]) -> bool:
    return bool(_COUNTED.match(match.string, match.end()))


def sentences(tokens: list[Token]) -> list[list[Token]]:
    groups: list[list[Token]] = []
    for token in tokens:
        if token.opens_sentence or not groups:
            groups.append([])
        groups[-1].append(token)
    return groups
