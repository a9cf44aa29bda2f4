"""Plain text, and the output of a console. Wrapped lines are joined, and lines with wide gaps are rows."""

import itertools
import re
from collections.abc import Iterator

from evenhand.auditing.document import Block, Cell, Document, Kind, Paragraph, Place, Row, Table, tidy
from evenhand.auditing.reading.columns import Piece, in_columns, unwrapped
from evenhand.auditing.reading.latex import DISPLAYED_FORMULA, INLINE_FORMULA, formula_text

_RULE = re.compile(r"[\s|+:=_─━-]*")
#: Two spaces after a sentence part no cells. After a row's number, as in "1.  Age", they do.
_PIECE = re.compile(r"\d{1,2}\.(?=  )|\S+(?:(?: |(?<=[.?!:])(?<!\d\.)  |(?<=\d\.)  (?=[A-Z]))\S+)*")
#: A console may leave a single space between two columns of numbers.
_CELL = re.compile(r"\S+(?:(?!(?<=\d) [-<\[]?\d) \S+)*")
_LINE_NUMBER = re.compile(r" *(\d{1,5})(?: +|\t|$)")
_CONSOLE_PREFIX = re.compile(r"^(?:##|#>)", re.M)


def read_plain(source: str) -> Document:
    source = DISPLAYED_FORMULA.sub(lambda match: formula_text(match[1]) + "\n" * match[0].count("\n"), source)
    source = INLINE_FORMULA.sub(lambda match: formula_text(match[1]), source)
    return Document(plain_blocks(_without_line_numbers(source), 1, "text"))


def plain_blocks(source: str, first_line: int | None, kind: Kind) -> Iterator[Block]:
    texts = _CONSOLE_PREFIX.sub("  ", source).replace("\u00a0", " ").split("\n")
    lines = [(first_line and first_line + index, text) for index, text in enumerate(texts)]
    # A rule under a table's heads does not end the table, and an empty line does.
    lines = [(number, line) for number, line in lines if not line.strip() or not _RULE.fullmatch(line)]
    for is_row, run in itertools.groupby(lines, key=lambda each: _is_row(each[1]) if each[1].strip() else None):
        if is_row:
            yield _table(list(run))
        elif is_row is not None and kind == "code":
            yield from (Paragraph(tidy(line), Place(line=number), kind) for number, line in run)
        elif is_row is not None:
            yield _paragraph(list(run))


def _without_line_numbers(source: str) -> str:
    """Text copied from a numbered manuscript has a count that rises by one at the start of nearly every line."""
    lines = source.split("\n")
    counts = [int(found[1]) for line in lines if (found := _LINE_NUMBER.match(line))]
    steps = sum(later - earlier == 1 for earlier, later in itertools.pairwise(counts))
    if not steps or steps + 1 < 0.8 * sum(bool(line.strip()) for line in lines):
        return source
    return "\n".join(_LINE_NUMBER.sub("", line, count=1) if _LINE_NUMBER.match(line) else line for line in lines)


def _is_row(line: str) -> bool:
    if re.fullmatch(r"\s+[(\[][^a-z]*", line):
        return True
    cells = re.split(r"[|\t]", re.sub(r"^\||\|$", "", line.strip(" ")))
    cells = cells if len(cells) > 1 else _PIECE.findall(line)
    return len(cells) > 1 and max(len(cell.strip()) for cell in cells[1:]) < 40


def _table(lines: list[tuple[int | None, str]]) -> Table:
    if all("\t" in line or "|" in line for _, line in lines):
        split = [re.split(r"[|\t]", re.sub(r"^ *\||\| *$", "", line)) for _, line in lines]
        cells = [[Cell(tidy(text)) for text in row] for row in split]
    else:
        found = [list(_CELL.finditer(line.expandtabs())) for _, line in lines]
        if len({len(row) for row in found}) == 1:
            cells = [[Cell(piece[0]) for piece in row] for row in found]
        elif not _are_aligned(found):
            indents = [[Cell("")] if line[0].isspace() else [] for _, line in lines]
            cells = [[*indent, *(Cell(piece[0]) for piece in row)] for indent, row in zip(indents, found, strict=True)]
        else:
            cells = in_columns([[Piece(piece[0], *piece.span()) for piece in row] for row in found])
    return Table(unwrapped([Row(row, Place(line=number)) for row, (number, _) in zip(cells, lines, strict=True)]))


def _are_aligned(rows: list[list[re.Match[str]]]) -> bool:
    """Whether the cells of the fullest rows stand beneath each other. Text that was pasted has often lost that."""
    width = max(map(len, rows))
    fullest = [row for row in rows if len(row) == width]
    overrun = sum(
        one.end() > following.start()
        for first, second in itertools.pairwise(fullest)
        for above, below in ((first, second), (second, first))
        for one, following in zip(above, below[1:], strict=False)
    )
    return overrun <= width * len(fullest) / 20


def _paragraph(lines: list[tuple[int | None, str]]) -> Paragraph:
    pieces: list[str] = []
    turns, length = [], 0
    for number, line in lines:
        line = tidy(line)
        is_split = pieces and re.search(r"(?:\d\.|\.\d+|−|\d,)$", pieces[-1][-20:]) and re.match(r"\d+[,;)\]]", line)
        pieces.append(line if is_split or not pieces else f" {line}")
        turns.append((length, Place(line=number)))
        length += len(pieces[-1])
    return Paragraph("".join(pieces), turns[0][1], turns=turns)
