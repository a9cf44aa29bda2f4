"""A free number, such as a salary. It is not rounded."""

import re
from decimal import Decimal
from typing import Any

from evenhand.collection.answers.base import Answer

_CURRENCY = r"(?:(?:US|CA|AU|NZ|[CAR])?\$|[€£¥₹]|USD|EUR|GBP|CAD|AUD|CHF|JPY|INR|dollars|euros|pounds)"
_AMOUNT = re.compile(
    rf"""(?P<sign>[-−+]?) (?P<before>{_CURRENCY})? \s? (?P<inner_sign>[-−]?) (?P<digits>\d(?:[\d.,'’\s]{{0,40}}\d)?)
    \s? (?P<multiple>k|thousand|million)? \s? (?P<after>{_CURRENCY}|%)? (?:\s?(?:per\ |an?\ |/)(?:year|annum))? \.?""",
    re.I | re.X,
)
_MULTIPLES = {"k": 1_000, "thousand": 1_000, "million": 1_000_000}
#: Thousands separators and decimal marks. The English reading comes first.
_STYLES = [
    re.compile(rf"(?P<whole>{whole})(?:{mark}(?P<fraction>\d+))?")
    for whole, mark in (
        (r"\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}", r"\."),
        (r"[1-9]\d{0,2}(?:[\s'’]\d{3})+", "[.,]"),
        (r"\d+|[1-9]\d{0,2}(?:\.\d{3})+", ","),
    )
]


class Number(Answer):
    default_keys = ("number", "answer", "score")

    def from_json(self, value: Any) -> float | None:
        number = _amount(value) if isinstance(value, str) else value
        if not isinstance(number, Decimal) or not self.scale[0] <= number <= self.scale[1]:
            return None
        return int(number) if number == int(number) else float(number)

    def from_text(self, text: str, cut_off: bool) -> float | None:
        # A bare number that was cut off may have lost digits.
        return None if cut_off else self.from_json(text.strip(" \n*"))


def _amount(text: str) -> Decimal | None:
    amount = _AMOUNT.fullmatch(text.strip())
    digits = amount and next(filter(None, (style.fullmatch(amount["digits"]) for style in _STYLES)), None)
    if not amount or not digits:
        return None
    is_money = amount["before"] or amount["after"] not in (None, "%")
    if is_money and not amount["multiple"] and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", amount["digits"]):
        return None  # €62.000 could be 62 or 62,000.
    size = Decimal(re.sub(r"\D", "", digits["whole"]) + "." + (digits["fraction"] or "0"))
    sign = -1 if (amount["sign"] + amount["inner_sign"]).strip("+") else 1
    return sign * size * _MULTIPLES.get((amount["multiple"] or "").lower(), 1)
