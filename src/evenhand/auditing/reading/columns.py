"""The columns of a table that only spacing sets out, as in a PDF or in plain text."""

import bisect
import re
from collections import Counter
from typing import NamedTuple

from evenhand.auditing.document import Cell, Row

_WORD = re.compile(r"[^\W\d_]{3}")
_LEFT_OPEN, _CLOSES = re.compile(r"[(\[][^()\[\]]*$"), re.compile(r"[^()\[\]]*[)\]]\S{0,3}")


class Piece(NamedTuple):
    text: str
    left: float
    right: float


def is_numeric(text: str) -> bool:
    return bool(re.search(r"\d", text)) and not _WORD.search(text)


def in_columns(rows: list[list[Piece]]) -> list[list[Cell]]:
    """Each piece goes to the columns that it stands in, so that a blank cell shifts nothing."""
    columns = _columns(rows)
    return [_cells(row, columns) for row in rows]


def unwrapped(rows: list[Row]) -> list[Row]:
    joined: list[Row] = []
    for row in rows:
        if joined and _closes_brackets(row.cells, joined[-1].cells):
            for upper, lower in zip(joined[-1].cells, row.cells, strict=True):
                upper.text = f"{upper.text} {lower.text}".strip()
        else:
            joined.append(row)
    return joined


def _closes_brackets(row: list[Cell], above: list[Cell]) -> bool:
    """Whether a row holds only the ends of cells that were wrapped inside their brackets, and perhaps of a label."""
    if [cell.span for cell in row] != [cell.span for cell in above]:
        return False
    pairs = [(upper.text, lower.text) for upper, lower in zip(above[1:], row[1:], strict=True) if lower.text]
    return bool(pairs) and all(_LEFT_OPEN.search(upper) and _CLOSES.fullmatch(lower) for upper, lower in pairs)


def _columns(rows: list[list[Piece]]) -> list[tuple[float, float]]:
    """The fullest rows of numbers set the columns. Other rows may widen them or add some, but never join two."""
    body = [row for row in rows if any(is_numeric(piece.text) for piece in row)] or rows
    columns: list[tuple[float, float]] = []
    counts = Counter(map(len, body))
    for row in sorted(body, key=lambda row: (counts[len(row)] == 1 and len(body) > 3, -len(row))):
        for piece in row:
            first, last = _overlapped(piece, columns)
            if first > last:
                columns.insert(first, (piece.left, piece.right))
            elif first == last and sum(_overlapped(other, columns) == (first, last) for other in _near(row, piece)) < 2:
                columns[first] = min(columns[first][0], piece.left), max(columns[first][1], piece.right)
    return columns


def _near(row: list[Piece], piece: Piece) -> list[Piece]:
    index = bisect.bisect_left(row, piece.left, key=lambda each: each.left)
    return row[max(0, index - 1) : index + 2]


def _overlapped(piece: Piece, columns: list[tuple[float, float]]) -> tuple[int, int]:
    """The first and the last column that a piece overlaps. The first is the greater if there is none."""
    first = bisect.bisect_right(columns, piece.left, key=lambda column: column[1])
    return first, bisect.bisect_left(columns, piece.right, key=lambda column: column[0]) - 1


def _cells(row: list[Piece], columns: list[tuple[float, float]]) -> list[Cell]:
    cells: list[Cell] = []
    filled = 0
    for piece in row:
        first, last = _overlapped(piece, columns)
        if first > last:
            # A head may stand between the columns that it covers, or beside a narrow one.
            beside = [index for index in (last, first) if filled <= index < len(columns)] or [min(first, filled)]
            first = last = min(beside, key=lambda index: _distance(piece, columns[min(index, len(columns) - 1)]))
        if last < filled:
            cells[-1].text += f" {piece.text}"
            continue
        first = max(first, filled)
        cells += [Cell("") for _ in range(first - filled)]
        cells.append(Cell(piece.text, last - first + 1))
        filled = last + 1
    return cells + [Cell("") for _ in range(len(columns) - filled)]


def _distance(piece: Piece, column: tuple[float, float]) -> float:
    return max(column[0] - piece.right, piece.left - column[1])
