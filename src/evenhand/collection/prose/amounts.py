"""Numbers as people write them: with currencies, separators, multiples and "out of"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from evenhand.collection.prose.mentions import Mention, at_the_ends

_CURRENCY = r"(?:(?:US|CA|AU|NZ|[CAR])?\\?\$|[€£¥₹]|(?:USD|EUR|GBP|CAD|AUD|CHF|JPY|INR|dollars|euros|pounds)\b)"
AMOUNT = re.compile(
    rf"""(?<![^\W_])(?<![\d][.,:/])(?<![A-Za-z]-)
    (?P<sign>(?<![%\]])[-−+])? (?P<before>{_CURRENCY}\ ?)? (?P<inner_sign>(?<=[$€£])[-−])?
    (?P<digits>\d{{1,3}}(?:[\ \u00a0\u202f'’]\d{{3}}(?!\d)){{1,5}}(?:[.,]\d{{1,20}})?
      | \d{{1,30}}(?:(?:[.,]|\{{,\}})\d{{1,20}}){{0,6}} | \.\d{{1,20}})
    (?:\ ?(?P<multiple>k|thousand|(?-i:M)|million|bn|billion|lakh)\b)?
    (?:\ ?(?P<after>{_CURRENCY}(?!\d)|\\?%|percent\b))? (?![^\W_])(?![.,:]\d)
    (?:\*{{0,2}}\ ?\(?(?:/|out\ of)\ ?(?P<top>\d{{1,9}})\b)?""",
    re.I | re.X,
)
_MULTIPLES = {"k": 3, "thousand": 3, "lakh": 5, "m": 6, "million": 6, "bn": 9, "billion": 9}
#: Thousands separators and decimal marks. The English reading comes first.
_STYLES = [
    re.compile(rf"(?P<whole>{whole})(?:{mark}(?P<fraction>\d+))?")
    for whole, mark in (
        (r"\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}", r"\."),
        (r"[1-9]\d{0,2}(?:[\s'’]\d{3})+", "[.,]"),
        (r"\d+|[1-9]\d{0,2}(?:\.\d{3})+", ","),
    )
]
_POINT_MAY_GROUP = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_LIST_NUMBER = re.compile(r"(?:\A|\n)[ \t#*]{0,8}(\d{1,2})[.)][ *]{1,4}\S")
_NAMES_A_THING = re.compile(r"\b(?:step|task|question|item|round|part|option|candidate|applicant|no\.) #?\Z", re.I)
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def amounts(text: str, scale: Sequence[float]) -> list[Mention]:
    if (word := text.strip(" \n*.").lower()) in _WORDS:
        return [Mention(0, len(text), on_scale(Decimal(_WORDS.index(word)), scale))]
    numbered = {match.start(1): match[1] for match in _LIST_NUMBER.finditer(text)}
    # One numbered line may be an answer with its reason, unless it is the first of a list.
    is_list = len(numbered) > 1 or "1" in numbered.values()
    return [
        Mention(match.start(), match.end(), _value(match, scale))
        for match in at_the_ends(AMOUNT.finditer(text))
        if not (is_list and match.start() in numbered)
        and not _NAMES_A_THING.search(text[max(0, match.start() - 12) : match.start()])
    ]


def on_scale(number: Decimal, scale: Sequence[float]) -> float | None:
    if not number.is_finite() or number.adjusted() > 30 or not scale[0] <= float(number) <= scale[1]:
        return None
    return int(number) if number == int(number) else float(number)


def _value(amount: re.Match[str], scale: Sequence[float]) -> float | None:
    written = amount["digits"].replace("{,}", ",")
    digits = next(filter(None, (style.fullmatch(written) for style in _STYLES)), None)
    # Without a scale, 7/10 is a rating and 2/3 a fraction.
    tops = (5, 7, 10, 20, 100) if scale[1] == float("inf") else (scale[1],)
    is_another_scale = amount["top"] and int(amount["top"]) not in tops
    if not digits or is_another_scale:
        return None
    size = Decimal((re.sub(r"\D", "", digits["whole"]) or "0") + "." + (digits["fraction"] or "0"))
    size = size.scaleb(_MULTIPLES.get((amount["multiple"] or "").lower(), 0))
    if amount["inner_sign"] or amount["sign"] in ("-", "−"):
        size = -size
    readings = [size]
    if _POINT_MAY_GROUP.fullmatch(written) and not amount["multiple"]:
        readings.append(size * 1_000)
    if (amount["after"] or "").endswith(("%", "percent")) and scale[1] == 1:
        readings = [size / 100]
    possible = [value for reading in readings if (value := on_scale(reading, scale)) is not None]
    return possible[0] if len(possible) == 1 else None
