"""Finding the tables among a page's lines, from the gaps between their words."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from evenhand.auditing.document import CAPTION, Place, Row, Table
from evenhand.auditing.reading.columns import Piece, in_columns, is_numeric, unwrapped
from evenhand.auditing.reading.pdf_lines import Line

#: Gaps, as shares of the font's size, that part any two cells, a label from a number, and two numbers.
_CELL_GAP, _LABEL_GAP, _NUMBER_GAP = 0.85, 0.6, 0.4
_PROSE_WORDS = 9
_FIGURE = re.compile(r"(?i)fig(?:ure|\.) ?\w?\d")
_NOTE = re.compile(r"(?i)(?:notes?|sources?)\b|[*∗†]+ ?p")
_PLAIN, _BRACKETED = re.compile(r"[-−<]?[\d,]*\.?\d+[*∗]*"), re.compile(r"\([-−]?[\d.]+%?\)[*∗]*")
_JOINS_NEXT, _JOINS_LAST = re.compile(r"(?:[,;(\[±=<>×/–−-]|\bto)$"), re.compile(r"[(\[±=<>×/–%*∗)\]]|to$|[-−]$")


@dataclass
class _Box:
    """The text of a cell, which may be wrapped over several lines."""

    piece: Piece
    top: float
    bottom: float
    size: float


def with_tables(lines: list[Line]) -> Iterator[Line | Table]:
    for is_prose, run in _runs(lines):
        first, last = (0, 0) if is_prose else _extent(run)
        rows = _rows(_boxes(run[first:last]))
        if len(rows) < 2 or not any(is_numeric(piece.text) for row in rows for piece in row[1:]):
            yield from run
            continue
        yield from run[:first]
        yield Table(unwrapped([Row(cells, Place(page=run[0].page)) for cells in in_columns(rows)]))
        yield from run[last:]


def _runs(lines: list[Line]) -> list[tuple[bool, list[Line]]]:
    """Stretches of prose and of other lines. A long label or subheading between two rows does not end a table."""
    runs: list[tuple[bool, list[Line]]] = []
    for (is_prose, _), group in itertools.groupby(lines, key=lambda line: (_is_prose(line), line.turn)):
        run = list(group)
        if not is_prose and len(runs) > 1 and runs[-1][0] and _is_label(runs[-2][1], runs[-1][1], run):
            label = runs.pop()[1]
            runs[-1][1].extend(label + run)
        else:
            runs.append((is_prose, run))
    return runs


def _is_label(above: list[Line], between: list[Line], below: list[Line]) -> bool:
    around = [above[-1], *between, below[0]]
    is_close = all(abs(one.baseline - other.baseline) < 3 * one.size for one, other in itertools.pairwise(around))
    is_alike = all(
        abs(line.size - around[0].size) < 0.06 * line.size and line.turn == around[0].turn for line in around
    )
    are_rows = all(any(len(pieces_of(line)) > 1 for line in side) for side in (above[-3:], below[:3]))
    is_text = any(_opens_text(line) or line.text.endswith(".") for line in between)
    return len(between) < 3 and is_close and is_alike and are_rows and not is_text


def _opens_text(line: Line) -> bool:
    return line.is_formula or any(start.match(line.text) for start in (_FIGURE, CAPTION, _NOTE))


def pieces_of(line: Line) -> list[Piece]:
    pieces, words = line.words[:1], line.words
    breaks = [_are_cells(a.text, b.text, (b.left - a.right) / line.size) for a, b in itertools.pairwise(words)]
    is_row = any(breaks)
    for index, word in enumerate(words[1:], 1):
        if breaks[index - 1] or (is_row and _opens_tight_cell([each.text for each in words[index - 1 : index + 4]])):
            pieces.append(word)
        else:
            pieces[-1] = Piece(f"{pieces[-1].text} {word.text}", pieces[-1].left, word.right)
    return pieces


def _opens_tight_cell(texts: list[str]) -> bool:
    """In a crowded row, one space may be all that parts two cells. `texts` begin with the word before the gap."""
    shapes = "".join("n" if _PLAIN.fullmatch(t) else "b" if _BRACKETED.fullmatch(t) else "w" for t in texts)
    return shapes.startswith("bn") or shapes == "wnbnb"


def _are_cells(before: str, after: str, gap: float) -> bool:
    # The ends of intervals may be set in columns of their own.
    if (before == "to" or re.search(r"[(\[][-−]?[\d.]+,$", before)) and re.fullmatch(r"[-−]?[\d.]+[)\]]\W*", after):
        return False
    if gap > _CELL_GAP or not is_numeric(after):
        return gap > _CELL_GAP
    if re.match(r"[(\[].*[)\]][*∗]*$", before) and after[0] == before[0]:
        return True
    if _JOINS_NEXT.search(before) or _JOINS_LAST.match(after):
        return False
    if not is_numeric(before):
        return gap > _LABEL_GAP
    return gap > _NUMBER_GAP or all(re.fullmatch(r"[-−]?\d*\.\d+[*∗]*", text) for text in (before, after))


def _is_prose(line: Line) -> bool:
    pieces = pieces_of(line)
    if _opens_text(line):
        return True
    if len(pieces) == 1:
        return len(line.words) >= _PROSE_WORDS or bool(re.search(r"[=<] ?[-−]?[\d.]+[,;] ", line.text))
    # A justified line has wide gaps too, and they are all alike.
    gaps = [(word.left - before.right) / line.size for before, word in itertools.pairwise(line.words)]
    is_even = len(gaps) > 4 and max(gaps) < min(1.6, 2.2 * sorted(gaps)[len(gaps) // 4])
    return is_even and sum(bool(re.search(r"[^\W\d]|=", word.text)) for word in line.words) > len(line.words) / 2


def _extent(run: list[Line]) -> tuple[int, int]:
    """Without the short lines of prose, such as a paragraph's last, that stand before and after the table."""
    inside = [i for i, line in enumerate(run) if len(pieces_of(line)) > 1 or _is_value(line) or _is_beside(run, i)]
    if not inside:
        return 0, 0
    first, last = inside[0], inside[-1] + 1
    top, bottom = (function(line.baseline for line in run[first:last]) for function in (max, min))
    while first and top + 0.5 * run[first].size > run[first - 1].baseline > bottom:
        first -= 1
    # A cell's wrapped lines follow closely beneath it, and to the right of the first column.
    left = min(line.left for line in run[first:last])
    while last < len(run) and run[last].left > left + 3 * run[last].size and _is_beneath(run[last - 1], run[last]):
        last += 1
    return first, last


def _is_value(line: Line) -> bool:
    return bool(re.fullmatch(r"[(\[]?[-−<]?\d*\.\d+[)\]*∗%]*", line.text))


def _is_beside(run: list[Line], index: int) -> bool:
    """Whether the line after it begins further right and no lower, as a wrapped cell's neighbour does."""
    line, following = run[index], run[min(index + 1, len(run) - 1)]
    return following.left > line.right and -0.7 * line.size < following.baseline - line.baseline < 4 * line.size


def _is_beneath(line: Line, following: Line) -> bool:
    return 0.5 * line.size < line.baseline - following.baseline < 1.5 * line.size


def _boxes(lines: list[Line]) -> list[_Box]:
    """A cell's wrapped lines are set one after another, before the cell to its right."""
    flat = [_Box(piece, line.baseline, line.baseline, line.size) for line in lines for piece in pieces_of(line)]
    stacks: list[list[_Box]] = []
    for box in flat:
        last = stacks[-1][-1] if stacks else None
        overlaps = last and box.piece.left < last.piece.right and last.piece.left < box.piece.right
        if last and overlaps and 0.5 * box.size < last.bottom - box.top < 1.5 * box.size:
            stacks[-1].append(box)
        else:
            stacks.append([box])
    boxes = []
    for index, stack in enumerate(stacks):
        is_column = sum(is_numeric(box.piece.text) and box.piece.text[0] not in "([" for box in stack) > 1
        # A subheading stands above a row's label too, but nothing is beside it.
        on_left = index > 0 and _is_level(stacks[index - 1][-1], stack) and _is_left(stacks[index - 1][-1], stack[0])
        on_right = any(
            _is_level(other[0], stack) and _is_left(stack[0], other[0]) for other in stacks[index + 1 : index + 2]
        )
        is_wrapped = 1 < len(stack) < 9 and (on_left or on_right) and not is_column
        boxes += [_joined(stack)] if is_wrapped else stack
    return boxes


def _is_level(box: _Box, stack: list[_Box]) -> bool:
    """Whether it is as high as some line of the stack other than the last."""
    return stack[-1].bottom + 0.3 * box.size < box.top < stack[0].top + 2 * box.size


def _is_left(one: _Box, other: _Box) -> bool:
    return one.piece.right < other.piece.left


def _joined(stack: list[_Box]) -> _Box:
    text = re.sub(r"(?<=\w)[-\u00ad]\n", "-", "\n".join(box.piece.text for box in stack))
    left, right = min(box.piece.left for box in stack), max(box.piece.right for box in stack)
    return _Box(Piece(text.replace("\n", " "), left, right), stack[0].top, stack[-1].bottom, stack[0].size)


def _rows(boxes: list[_Box]) -> list[list[Piece]]:
    rows: list[list[_Box]] = []
    bottom = 0.0
    for box in sorted(boxes, key=lambda box: -box.top):
        is_level = rows and box.top > bottom - 0.35 * box.size
        if not is_level or any(_is_under(box, other) for other in rows[-1][-40:]):
            rows.append([])
            bottom = box.bottom
        rows[-1].append(box)
        bottom = min(bottom, box.bottom)
    return [sorted((box.piece for box in row), key=lambda piece: piece.left) for row in rows]


def _is_under(box: _Box, other: _Box) -> bool:
    return box.top < other.top - 0.35 * box.size and not _is_left(box, other) and not _is_left(other, box)
