"""A table's convention, from its notes and its rows: what brackets hold, what stars mean and which null is tested."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from evenhand.auditing.consistency.errors import error_verdicts
from evenhand.auditing.consistency.p_values import p_value_verdicts
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.consistency.stars import USUAL_LEVELS, Legend, star_verdicts, stated_levels, weak_level
from evenhand.auditing.consistency.statements import Statement, Test
from evenhand.auditing.consistency.wording import ONE_SIDED, Wording
from evenhand.auditing.document import Table

T = TypeVar("T")

_CONTENT = re.compile(
    r"(?i)(?P<t>\b[tz][- ]?(?:stat|value|ratio|score))|(?P<p>\bp[- ]?values?)|(?P<aside>standard dev|\bs\.?d\.?s?\b)"
    r"|(?P<error>standard err|std\.? err|\bs\.?e\.?s?\b)|(?P<other>confidence|percent|\bq[- ]values?)"
)
#: Medical journals mark notes with stars, as in "*Adjusted for age."
_STARRED_NOTE = re.compile(r"(?<!\S)[*∗]+ ?(?!Sig|Stat|Denot|Indic)[A-Z][a-z]")
_ENCLOSED = re.compile(r"(?i)(?P<round>parenthes|round brackets)|brackets")
#: Effects are tested against zero, shares of a forced choice against a half, and ratios against one.
_NULLS = (0.0, 0.5, 1.0, 50.0)
#: So many rows show a convention, however long the table is.
_SAMPLE = 200


def settle(table: Table, statements: Sequence[Statement], elsewhere: dict[int, float]) -> Legend:
    """Fill in each statement's bracketed numbers and its null. `elsewhere` is a legend from another table."""
    words = " ".join([table.caption, table.notes, *(row.text for row in table.rows[-6:])])[:6000]
    stated = stated_levels(words)
    levels = [stated] if stated else [each for each in (elsewhere, *USUAL_LEVELS) if each]
    if not stated and _STARRED_NOTE.search(table.notes):
        levels = [{}]
    legends = [Legend(each, bool(stated), sides, weak_level(words)) for each in levels for sides in _sides(words)]
    said = _said(words)
    for opening in "([":
        having = [statement for statement in statements if opening in statement.bracketed]
        is_second = any(statement.error or statement.test for statement in having)
        roles = [said.get(opening, "p" if is_second else "error"), *(() if is_second else ("error", "t", "p"))]

        def misfits(
            role: str, having: list[Statement] = having[:_SAMPLE], opening: str = opening, usual: str = roles[0]
        ) -> float:
            read = [_with_role(replace(statement), opening, role) for statement in having]
            # A number above one is no p-value, and would escape the check as one.
            impossible = sum(role == "p" and not statement.p for statement in read)
            # Rows without stars fit any small number, so only starred ones can speak for an unusual reading.
            starred = [statement for statement in read if statement.stars]
            is_shown = any(v.holds() for legend in legends for v in star_verdicts(starred, legend))
            if starred and not is_shown and role != usual:
                return math.inf
            return impossible + min(_misfits(star_verdicts(read, legend)) for legend in legends)

        role = _best(roles, misfits) if having else ""
        is_guess = opening not in said and is_second
        for statement in having if not is_guess or _misfits_as_p(having, opening) <= len(having) / 5 else ():
            _with_role(statement, opening, role)
    null = _best(_NULLS, lambda null: _null_misfits(statements[:_SAMPLE], null, legends))
    for statement in statements:
        statement.null = null

    def star_misfits(legend: Legend) -> float:
        return _misfits(star_verdicts(statements[:_SAMPLE], legend))

    # Where no note gives the levels, none of the usual ones comes first.
    likeliest = min((each for each in legends if each.is_one_sided == legends[0].is_one_sided), key=star_misfits)
    return _best([likeliest, *legends], star_misfits)


def drop_padding(statements: Sequence[Statement]) -> None:
    """A table's statistics may have been rounded to three significant digits, and then padded with a zero."""
    long = [s.test for s in statements if s.test and s.test.value.figures > 3 and s.test.value.digits]
    if len(long) >= 3 and all(test.value.text.rstrip("*∗ ").endswith("0") for test in long):
        for test in long:
            test.value = replace(test.value, step=10 * test.value.step)


def _sides(words: str) -> tuple[bool, bool]:
    return (True, False) if ONE_SIDED.search(words) else (False, True)


def _best(choices: Sequence[T], misfits: Callable[[T], float]) -> T:
    """The first choice is the stated or usual one. Another must explain at least two rows more, and most misfits."""
    first = misfits(choices[0])
    if first < 2:
        return choices[0]
    count, index = min((misfits(choice), index) for index, choice in enumerate(choices))
    return choices[index] if count <= min(first - 2, first / 3) else choices[0]


def _misfits(verdicts: Iterable[Verdict]) -> float:
    return sum(not verdict.holds() for verdict in verdicts)


def _null_misfits(statements: Sequence[Statement], null: float, legends: list[Legend]) -> float:
    read = [replace(statement, null=null) for statement in statements]
    tests = (v for s in read for v in (*error_verdicts(s), *p_value_verdicts(s, Wording(""))))
    return _misfits(tests) + min(_misfits(star_verdicts(read, legend)) for legend in legends)


def _misfits_as_p(statements: Sequence[Statement], opening: str) -> float:
    read = (_with_role(replace(statement), opening, "p") for statement in statements)
    return sum(not s.p or _misfits(p_value_verdicts(s, Wording(""))) > 0 for s in read)


def _said(words: str) -> dict[str, str]:
    """What the notes say that each kind of bracket holds."""
    said: dict[str, str] = {}
    for sentence in re.split(r"(?<=[a-z]{3})[.;] ", words):
        start = 0
        for enclosed in _ENCLOSED.finditer(sentence):
            before = list(_CONTENT.finditer(sentence, start, enclosed.start()))
            content = before[-1] if before else _CONTENT.search(sentence, enclosed.end())
            opening, start = "(" if enclosed["round"] else "[", enclosed.end()
            # Where columns differ, the tested ones are what matters.
            if content and content.lastgroup and said.get(opening, "aside") == "aside":
                said[opening] = content.lastgroup
    # In British use, "brackets" are round.
    if "[" in said and "(" not in said and "square" not in words and "[" not in words:
        said["("] = said["["]
    return said


def _with_role(statement: Statement, opening: str, role: str) -> Statement:
    number = statement.bracketed[opening]
    if role == "error" and not statement.error:
        statement.error = number
    elif role == "t" and not statement.test:
        statement.test = Test("t", number)
    elif role == "p" and not statement.p and 0 <= number.value <= 1:
        statement.p = number
    return statement
