"""The statements in tables: a measure to a column, or errors in brackets beside or beneath their estimates."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evenhand.auditing.printed.numbers import SLOT, Printed, Sentence
from evenhand.auditing.printed.statements import Statement, Test, pattern

_ROLES = {
    role: pattern(f"(?i)(?:{text})")
    for role, text in {
        "error": r"(robust )?(s\.? ?e\.?( b)?|std\.? ?err(or|\.)?|standard error)",
        "p": r"p([- _]?val(ue)?)?|sig\.?|pr?~\(?>~\|?[tz]\|?\)?",
        "t": r"t([- ]?(value|stat(istic)?|ratio))?",
        "z": r"z([- ]?(value|stat(istic)?))?",
        "df": r"d\.?f\.?",
        "low": r"(#~)?(ci )?(lower( bound| limit| ci)?|ll|lcl|conf[._]low)",
        "high": r"(#~)?(ci )?(upper( bound| limit| ci)?|ul|ucl|conf[._]high)",
        "interval": r"\[?(#~)?(\w+ )?(ci|c\.i\.|interval)\]?",
        "aside": r"n|obs\w*|sd|std\.? dev\w*\.?|r²|count",
    }.items()
}
_PAIR = pattern(r"[(\[]?~#~(?:to|[,;–—−-])~#~[)\]]?")
_BRACKETED = pattern(r"[(\[]~#~[)\]]")
_ESTIMATE = pattern(r"#[^\w(\[#]*(?P<rest>[(\[].*)?")
_IN_BRACKETS = re.compile(
    r"(?i)\b([tz][- ](?:stat|value|ratio)|p[- ]value|standard dev|SD\b|standard err)[^.;]{0,60}?(?:parenthes|bracket)"
)
_IS_ESTIMATE = re.compile(r"(?i)\b(estimate|coef\w*|b|β|beta|effect|amce|diff\w*|or|hr|rr|slope)\b")


class Cell(NamedTuple):
    shape: str
    text: str
    numbers: list[Printed]


def table_statements(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    position = 0
    for is_row, run in itertools.groupby(sentences, key=lambda s: s.is_row or bool(_BRACKETED.fullmatch(s.shape))):
        rows = list(run)
        if is_row:
            before = sentences[max(0, position - 1) : position]
            caption = " ".join(s.text for s in sentences[max(0, position - 4) : position] if s.line == before[0].line)
            after = itertools.takewhile(
                lambda s: not s.is_row, sentences[position + len(rows) : position + len(rows) + 6]
            )
            yield from _table(rows, caption, " ".join(sentence.text for sentence in after))
        position += len(rows)


def _cells(row: Sentence) -> list[Cell]:
    numbers = iter(row.numbers)
    return [
        Cell(shape.strip(), text.strip(), list(itertools.islice(numbers, shape.count(SLOT))))
        for shape, text in zip(row.shape.split("\t"), row.text.split("\t"), strict=True)
    ]


def _is_numeric(cell: Cell) -> bool:
    return (
        bool(cell.numbers)
        and not cell.numbers[0].is_word
        and not re.search(r"[^\W\d]{2}", cell.shape.replace("to", ""))
    )


def _table(rows: list[Sentence], caption: str, note: str) -> Iterator[Statement]:
    said = _IN_BRACKETS.search(f"{note} {caption}")
    bracket = (
        {"t": "t", "z": "z", "p": "p"}.get(said[1][0].lower(), "error" if "err" in said[1] else "aside") if said else ""
    )
    uses_stars = any(number.stars for row in rows for number in row.numbers)
    header: list[str] = []
    roles: list[str] = []
    found: list[Statement] = []
    above: list[Statement | None] = []
    for row in rows:
        cells = _cells(row)
        values = [cell for cell in cells if _is_numeric(cell)]
        if not any(number.step < 1 for cell in values for number in cell.numbers) and (not found or not values):
            # Of several rows of heads, those with a cell to each column add up.
            texts = [cell.text for cell in cells]
            stacked = len(texts) == len(header) and not found
            header = [f"{a} {b}".strip() for a, b in zip(_spread(header), texts, strict=True)] if stacked else texts
            roles = [next((role for role, p in _ROLES.items() if p.fullmatch(cell.shape)), "") for cell in cells]
            continue
        if (
            values
            and all(cell.shape[0] in "([" for cell in values)
            and not any(c.text for c in cells if c not in values)
        ):
            # A format that keeps empty cells lines the rows up. Otherwise only equal counts do.
            owners = above if len(above) == len(cells) else [statement for statement in above if statement]
            for statement, cell in zip(owners, cells if owners is above else values, strict=False):
                if statement and cell.numbers and (owners is above or len(owners) == len(values)):
                    _attach(statement, cell, bracket or "error")
            continue
        shift = len(header) - len(cells)
        is_aligned = shift in (0, -1)
        stub = " ".join(cell.text for cell in cells if not _is_numeric(cell))
        above, degrees = [], None
        for index, cell in enumerate(cells):
            column = index + shift if is_aligned and index + shift >= 0 else None
            head, role = (header[column], roles[column]) if column is not None else ("", "")
            statement = None
            if _is_numeric(cell) and role and role != "aside":
                owners = [each for each in above if each]
                owner = next(
                    (each for each in owners[::-1] if _IS_ESTIMATE.search(each.heads.partition("\t")[2])), None
                )
                if role == "df":
                    degrees = cell.numbers[0]
                elif owner := owner or (owners[-1] if owners else None):
                    _attach(owner, cell, role)
                    owner.level = owner.level or _level_in(head)
            elif _is_numeric(cell) and not role and (match := _ESTIMATE.fullmatch(cell.shape)):
                statement = Statement(
                    row, cell.numbers[0], heads=f"{stub}\t{head}", caption=caption, note=note, uses_stars=uses_stars
                )
                if match["rest"]:
                    is_summary = re.search(r"(?i)\bSD\b|%", head) or cell.numbers[-1].percent
                    _attach(
                        statement,
                        Cell(match["rest"], "", cell.numbers[1:]),
                        "aside" if is_summary else bracket or "error",
                    )
                found.append(statement)
            elif _is_numeric(cell) and not role and above and above[-1] and cell.shape[0] in "([":
                _attach(above[-1], cell, bracket or "error")
            above.append(statement)
        for statement in above if degrees else ():
            if statement and statement.test and degrees:
                statement.test = replace(statement.test, df=(degrees,))
    yield from found


def _level_in(head: str) -> Printed | None:
    stated = re.search(r"(\d\d(?:\.\d)?) ?%", head)
    return Printed.of(stated[1]) if stated else None


def _spread(heads: list[str]) -> list[str]:
    """A head that spans columns stands in the first of them."""
    return [next(filter(None, heads[index::-1]), "") for index in range(len(heads))]


def _attach(statement: Statement, cell: Cell, role: str) -> None:
    if len(cell.numbers) == 2 and _PAIR.fullmatch(cell.shape):
        (statement.low, statement.high), statement.is_labelled = cell.numbers, role == "interval"
    elif len(cell.numbers) == 1 and role in ("t", "z"):
        statement.test = Test(role, cell.numbers[0])
    elif len(cell.numbers) == 1 and role in ("error", "p", "low", "high") and not getattr(statement, role):
        setattr(statement, role, cell.numbers[0])
        statement.is_labelled |= role in ("low", "high")
