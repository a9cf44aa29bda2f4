"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand._errors import InputError, suggestion
from evenhand.tables.factors import matches
from evenhand.tables.grid import HEADER_ROWS, MAX_TABLE_BYTES, header_score


def read_sheet(path: Path, columns: Sequence[str], sheet: str | None) -> tuple[pd.DataFrame, list[Any]]:
    """The cells and the header, from the sheet that is named or that holds the columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_TABLE_BYTES:
                raise InputError(f"it unpacks to more than {MAX_TABLE_BYTES:,} bytes. Save it as CSV.")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and not matches(sheet, book.sheet_names):
            raise InputError(f"no sheet {sheet!r}. {suggestion(sheet, book.sheet_names)}")
        pages = {name: book.get_sheet_by_name(name) for name in book.sheet_names if not sheet or matches(sheet, [name])}
    except CalamineError as error:
        raise InputError(f"a damaged or password-protected workbook ({error}). Save it again, or as CSV.") from error
    grids = {name: page.to_python(skip_empty_area=False) for name, page in pages.items()}
    headers = {
        name: max((header_score(row, columns), -number) for number, row in enumerate(rows[:HEADER_ROWS] or [[]], 1))
        for name, rows in grids.items()
    }
    name = max(headers, key=headers.__getitem__)
    rivals = [title for title, (score, _) in headers.items() if score[0] == headers[name][0][0] and score[1]]
    if len(rivals) > 1:
        raise InputError(f"the sheets {rivals} could each be the table. Choose one with --sheet.")
    rows, header_row = grids[name], -headers[name][1]
    for (top, left), (bottom, _) in pages[name].merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    if len(rows) <= header_row:
        raise InputError(f"the sheet {name!r} has no rows under a header.")
    cells = pd.DataFrame(rows[header_row:], index=range(header_row + 1, len(rows) + 1), dtype=object)
    # As a value True equals 1, and the two would become one label.
    return cells.map(lambda cell: str(cell) if isinstance(cell, bool) else cell), rows[header_row - 1]
