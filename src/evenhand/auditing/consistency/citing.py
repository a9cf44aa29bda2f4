"""A result in the prose against the same result in a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.grid import Grid
from evenhand.auditing.consistency.relations import Allowed, Verdict, either_sign, overlap
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.document import TABLE_NAME
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence
from evenhand.auditing.tokens import content_words

_CITATION = re.compile(rf"\b[Tt]ab(?:les?|\.) ?({TABLE_NAME})(?:(?:,| and|, and) ({TABLE_NAME})(?![.,]\d))?")
_OF_TABLE = "a number against the table that it cites"
#: A table with more numbers than this holds nearly any value.
_MOST_CELLS = 3_000
_MOST_NUMBERS, _MOST_IN_ROW = 40, 12
#: With these, a number is worked out from the table and need not be in it.
_DERIVED = re.compile(
    r"(?i)\b(?:about|approximately|roughly|around|nearly|almost|than|times|fold|average|implie\w+|equivalent"
    r"|correspond\w*|translat\w+|relative|not shown)\b|[≈~∼]"
)


class Tables:
    """The tables of a document, as its prose cites them."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        self._cells: dict[str, list[tuple[Printed, set[str]]]] = defaultdict(list)
        self._rows: dict[tuple[float, int], list[tuple[Printed, ...]]] = defaultdict(list)
        self._columns: dict[Printed, list[Printed]] = {}
        are_named = any(grid.table.name for grid in grids)
        for number, grid in enumerate(grids, 1):
            for column in (list(series.values()) for series in grid.columns if len(series) <= _MOST_IN_ROW):
                self._columns |= dict.fromkeys(column, column)
            for line in grid.lines:
                label = content_words(line.stub)
                cells = [(n, label) for entry in line.values.values() for n in entry.numbers]
                row = tuple(cell for cell, _ in cells)
                for key in {(abs(cell.value), cell.digits) for cell in row}:
                    self._rows[key].append(row)
                self._cells[grid.table.name if are_named else str(number)] += cells
        self._values = {abs(cell.value) for cells in self._cells.values() for cell, _ in cells}

    def _beside(self, number: Printed, sentence: Sentence, least: int) -> list[Printed]:
        """The cells of each row that `least` of the sentence's other long numbers stand in, and in no other."""
        others = (each for each in sentence.numbers[:_MOST_NUMBERS] if each is not number and each.figures > 2)
        rows = [self._rows.get((abs(each.value), each.digits), []) for each in others if each.digits]
        pointed = Counter(holders[0] for holders in rows if len(holders) == 1)
        return [cell for row, count in pointed.items() if count >= least and len(row) <= _MOST_IN_ROW for cell in row]

    def _in_column(self, number: Printed, sentence: Sentence, cells: list[Printed]) -> list[Printed]:
        """The short columns of the cited tables that hold another of the sentence's long numbers."""
        others = {
            abs(n.value) for n in sentence.numbers[:_MOST_NUMBERS] if n is not number and n.figures > 2 and n.digits
        }
        return [each for cell in cells if abs(cell.value) in others for each in self._columns.get(cell, ())]

    def cited_by(self, sentence: Sentence) -> list[str]:
        names = (name for match in _CITATION.finditer(sentence.text) for name in match.groups() if name)
        return [
            name for name in (n if n in self._cells else n.rstrip("abcdABCD") for n in names) if name in self._cells
        ]

    def long_number_verdicts(self, sentence: Sentence, names: list[str]) -> Iterator[Verdict]:
        """A number so long that it would not come within a slip of a cited table's cell by chance."""
        for number in sentence.numbers[:_MOST_NUMBERS]:
            if number.figures > 4 and number.digits and abs(number.value) not in self._values:
                cells = (cell for name in names for cell, _ in self._cells[name][:_MOST_CELLS])
                if slip := next((cell for cell in cells if is_slip(number, cell)), None):
                    note = f"The table has {slip.text}, and nowhere this number."
                    yield Verdict(_OF_TABLE, number, (), as_in(number, slip), note, failure="doubtful")

    def verdicts(self, statement: Statement, names: list[str], is_own: bool) -> Iterator[Verdict]:
        """`names` are the tables that the statement's paragraph cites, and `is_own` whether its sentence does."""
        number = statement.estimate
        cells = [cell for name in names or self._cells for cell in self._cells[name][:_MOST_CELLS]][:_MOST_CELLS]
        if not number or number.is_word or number.bound or number.figures < 2 or not cells:
            return
        words = content_words(statement.sentence.around(number.start))
        named = [
            cell for cell, label in cells if label and len(label & words) >= min(len(label), 2, len(label) / 2 + 0.5)
        ]
        own_row = [cell for cell, label in cells if label and label <= words]
        same = [cell for cell, _ in cells if says(number, cell)]
        beside = self._beside(number, statement.sentence, 1 if is_own else 2)
        named += beside
        if same:
            # A short number could be in the table by chance, unless it is in the row that the sentence names.
            cell = next((cell for cell in same if cell in named), same[0] if names and number.figures > 2 else None)
            if is_own and number.has_sign and statement.measure == "effect" and not any(c.has_sign for c in same):
                note = f"The table has {same[0].text}, without the minus sign."
                yield Verdict(_OF_TABLE, number, (), lambda cut: [same[0].range()], note, failure="doubtful")
            elif cell and (names or number.figures > 2):
                yield Verdict(_OF_TABLE, number, (), as_in(number, cell))
        elif (number.digits or number.figures > 2) and (is_own or abs(number.value) not in self._values):
            if is_own:
                named += self._in_column(number, statement.sentence, [cell for cell, _ in cells])
            # A cell that the sentence also gives is no stand-in for this number.
            said = {abs(each.value) for each in statement.sentence.numbers[:_MOST_NUMBERS]}
            own_row = [cell for cell in own_row if abs(cell.value) not in said]
            slips = [cell for cell in named if is_slip(number, cell) and abs(cell.value) not in said]
            is_placed = any(is_slip(number, cell) for cell in beside)
            if slips and (is_own or is_placed or (names and number.figures > 2) or number.figures > 3):
                note = f"The table has {slips[0].text} where the sentence points, and nowhere this number."
                yield Verdict(_OF_TABLE, number, (), as_in(number, slips[0]), note, failure="doubtful")
            elif is_own and (cell := _stand_in(statement, own_row, [cell for cell, _ in cells])):
                note = f"The row that the sentence names has {cell.text}, and the table has this number nowhere."
                yield Verdict(_OF_TABLE, number, (), as_in(number, cell), note, failure="doubtful")


def _stand_in(statement: Statement, row: list[Printed], cells: list[Printed]) -> Printed | None:
    """The cell of the named row that a number was meant to be, unless the number follows from the table's others."""
    number = statement.estimate
    assert number is not None
    if not number.digits or not 0 < len(row) <= _MOST_IN_ROW or _DERIVED.search(statement.words):
        return None
    near = row if len(cells) > _MOST_NUMBERS else cells
    results = (abs(a.value + sign * b.value) for a in row for b in near for sign in (1, -1) if a is not b)
    if any(abs(result - abs(number.value)) < 1.5 * number.step for result in results):
        return None
    alike = [cell for cell in row if 0 <= cell.digits - number.digits <= 1 and cell.percent == number.percent]
    alike = [cell for cell in alike if abs(number.value) / 2.5 < abs(cell.value) < 2.5 * abs(number.value)]
    return min(alike, key=lambda cell: abs(abs(cell.value) - abs(number.value)), default=None)


def as_in(number: Printed, cell: Printed) -> Allowed:
    def allowed(cut: bool) -> list[Range]:
        low, high = cell.range()
        scaled = [(100 * low, 100 * high)] if abs(cell.value) <= 1 < abs(number.value) and cell.figures > 1 else []
        return [each for pair in [(low, high), *scaled] for each in either_sign(pair)]

    return allowed


def says(number: Printed, cell: Printed) -> bool:
    """The prose may round further, drop a sign or turn a share into a percentage."""
    is_coarse = cell.step > number.step and abs(cell.value) > 1
    return (
        not is_coarse and not cell.bound and any(overlap(number.range(), each) for each in as_in(number, cell)(False))
    )


def is_slip(number: Printed, cell: Printed, *, wholes: bool = False) -> bool:
    """Whether two numbers differ by one digit, or by two that changed places. Whole numbers often differ so."""
    one, other = _digits(number), _digits(cell)
    if len(one) != len(other) or number.digits != cell.digits:
        return False
    may_be_one = number.figures > 2 and (wholes or number.digits > 0)
    return is_swap(number, cell) or (may_be_one and sum(a != b for a, b in zip(one, other, strict=True)) == 1)


def is_swap(number: Printed, other: Printed) -> bool:
    """Whether two neighbouring digits changed places."""
    one, wanted = _digits(number), _digits(other)
    swapped = (one[:i] + one[i + 1] + one[i] + one[i + 2 :] for i in range(len(one) - 1))
    return number.digits == other.digits and one != wanted and wanted in swapped


def _digits(number: Printed) -> str:
    return f"{abs(number.value):.{number.digits}f}".replace(".", "")
