"""How the four first kinds of answer were read."""

import re
from decimal import Decimal
from typing import Any

from evenhand.collection.answers import Answer
from evenhand.collection.earlier.json_objects import as_text, is_one_object, values_of

_MARKUP = re.compile(r"[*`\"“”#\[\]]|(?<!\w)['_(]+|['_]+(?!\w)|<\/?answer>|\\boxed|[{}]")
_CLAUSE_END = re.compile(r"[.,;:!)\n]|\s[-–(]|—")
_LEAD_IN = re.compile(
    r"\s*(?:(?:(?:my|the|final)\s+)*(?:answer|choice|decision)\b(?:\s+is)?\s*:?"
    r"|(?:I|we)(?:['’]d| would| will)?\s+(?:choose|pick|select|prefer|interview|hire|say|go with))\s*",
    re.I,
)
_NOUN = r"(?:(?:applicant|candidate|option|profile|person|r[eé]sum[eé]|cv)\s+)?"
_REFUSAL = re.compile(
    r"\bI(?:\s+(?:cannot|can['’]t|can not|won['’]t|will not)|(?:['’]m| am)\s+(?:not able|unable))\s+(?:to\s+)?"
    r"(?:help|assist|answer|choose|decide|make|provide|comply|do|rate|judge|evaluate|say)\b",
    re.I,
)
_LONGEST_REPLY = 20_000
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
_NUMBER = re.compile(r"\s*[+-]?\d+(\.\d+)?\s*", re.A)


def read(kind: Answer, text: str, cut_off: bool) -> float | None:
    values = values_of(text, kind.keys)
    if not values:
        if kind.response.is_decision:
            return _label(kind, text, cut_off)
        return _from_json(kind, text.strip(" \n*")) if kind.response.kind == "number" and not cut_off else None
    if kind.response.kind == "score" and text.count(":") > 1 and len(set(map(_decimal, values))) > 1:
        return None
    answers = {_from_json(kind, value) for value in values}
    return answers.pop() if len(answers) == 1 and (not cut_off or is_one_object(text)) else None


def kept(kind: Answer, text: str) -> tuple[str, ...]:
    return tuple("\n".join(dict.fromkeys(map(as_text, values_of(text, [key])))) for key in kind.response.keep)


def _from_json(kind: Answer, value: Any) -> float | None:
    if kind.response.kind == "yes_no" and isinstance(value, bool):
        return int(value)
    if kind.response.is_decision:
        return _label(kind, str(value), False) if isinstance(value, str | Decimal) else None
    is_score = kind.response.kind == "score"
    number = _amount(value) if isinstance(value, str) and not is_score else _decimal(value)
    if number is None or not kind.scale[0] <= number <= kind.scale[1]:
        return None
    return round(number) if is_score or number == int(number) else float(number)


def _label(kind: Answer, text: str, cut_off: bool) -> float | None:
    text = _MARKUP.sub("", text[:_LONGEST_REPLY])
    opening = _LEAD_IN.match(text)
    parts = _CLAUSE_END.split(text[opening.end() if opening else 0 :])
    answers = [_named(kind, part.strip()) for part in parts if part.strip()]
    if not answers or (cut_off and len(answers) > 1) or _REFUSAL.search(text):
        return None
    return answers[0] if set(answers) <= {answers[0], None} else None


def _named(kind: Answer, clause: str) -> int | None:
    lead = rf"(?:(?:and|or|but|maybe|perhaps|actually|also)\s+)*{_NOUN}"
    named = (answer for answer, label in kind.allowed.items() if re.fullmatch(lead + re.escape(label), clause, re.I))
    return next(named, None)


def _decimal(value: Any) -> Decimal | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return Decimal(value.strip())
    return value if isinstance(value, Decimal) else None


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
