"""Reading CSV, TSV, Excel, Parquet and Stata files as people save them."""

import codecs
import csv
import io
import itertools
import struct
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.tables.factors import label, matches
from evenhand._errors import InputError, suggestion
from evenhand.study.text import unguard_cell

MAX_TABLE_BYTES = 1_000_000_000

_HEADER_ROWS = 50
_SPARE_FIELDS = 8
_SEPARATORS = (",", ";", "\t", "|")


def read_table(
    path: str | Path, columns: Sequence[str] = (), *, sheet: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a table with its labels intact. `columns` helps to find the header; the index holds row numbers."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"the limit is {MAX_TABLE_BYTES:,} bytes. Keep only the columns you need, as Parquet.")
        with path.open("rb") as file:
            magic = file.read(16)
        if magic.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
            return _numbered(pd.read_parquet(path))
        if magic.startswith(b"<stata_dta>") or path.suffix.lower() == ".dta":
            return _numbered(_read_stata(path, columns))
        if magic.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("an old or password-protected Excel file. Save it as a plain .xlsx or CSV.")
        if magic.startswith(b"PK\x03\x04"):
            return _read_excel(path, columns, sheet)
        return _read_text(_as_utf8(path, encoding), columns)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path.") from error
    except (ValueError, LookupError, SyntaxError, csv.Error, struct.error, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: cannot be read as a table ({str(error).strip()}). Mend it or save it again."
        ) from error


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.reset_index(drop=not any(frame.index.names))
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_stata(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.read_stata(path)
    # An outcome with value labels ("1 Chosen") is still a number.
    for outcome in matches(columns[0], frame.columns) if columns else ():
        frame[outcome] = pd.read_stata(path, columns=[outcome], convert_categoricals=False)[outcome]
    return frame


def _as_utf8(path: Path, encoding: str | None) -> bytes:
    data = path.read_bytes()
    if encoding is None:
        encoding = _guess_encoding(data)
        if not encoding.startswith("utf"):
            warnings.warn(f"{path} was read as {encoding}. If its labels look wrong, give --encoding.", stacklevel=3)
    data = data if encoding == "utf-8" else data.decode(encoding).encode()
    if b"\0" in data:
        raise InputError("not a CSV, TSV, Excel, Parquet or Stata file.")
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")


def _guess_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        data.isascii() or data.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        accented = list(itertools.islice((line for line in io.BytesIO(data) if not line.isascii()), 2_000))
        guesses = from_bytes(b"".join(accented))
        best = guesses.best()
        western = any("cp1252" in guess.could_be_from_charset for guess in guesses)
        return "cp1252" if western or best is None else best.encoding
    return "utf-8"


def _header_score(row: Sequence[Any], columns: Sequence[str]) -> tuple[int, int]:
    names = [_text(cell) for cell in row if cell not in (None, "")]
    return sum(bool(matches(column, names)) for column in columns), len(names)


def _read_text(data: bytes, columns: Sequence[str]) -> pd.DataFrame:
    head = data[:100_000].decode(errors="ignore")
    best: tuple[tuple[int, int], str, int, list[str]] = ((0, 0), ",", 0, [])
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        for row in itertools.islice(reader, _HEADER_ROWS):
            if (score := _header_score(row, columns)) > best[0]:
                best = score, separator, reader.line_num, row
    _, separator, header_line, header = best
    if not header:
        raise InputError("the file is empty.")
    start = sum(map(len, data[:100_000].splitlines(keepends=True)[:header_line]))
    body = io.BytesIO(data)
    body.seek(start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.ParserWarning)
        frame = pd.read_csv(
            body,
            sep=separator,
            names=range(len(header) + _SPARE_FIELDS),
            index_col=False,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    frame.index += header_line + 1
    for spare in frame.columns[len(header) :]:
        if (filled := frame[spare].map(_text) != "").any():
            raise InputError(
                f"row {filled.idxmax()} has more fields than the header. Quote any value that holds {separator!r}."
            )
    frame = _with_header(frame.iloc[:, : len(header)], header)
    frame.attrs["separator"] = separator
    return frame


def _read_excel(path: Path, columns: Sequence[str], sheet: str | None) -> pd.DataFrame:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_TABLE_BYTES:
            raise InputError(f"it unpacks to more than {MAX_TABLE_BYTES:,} bytes. Save it as CSV.")
    book = load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    if sheet is not None and not matches(sheet, book.sheetnames):
        raise InputError(f"no sheet {sheet!r}. {suggestion(sheet, book.sheetnames)}")
    headers = {
        page.title: max(
            (_header_score(row, columns), -number)
            for number, row in enumerate(page.iter_rows(max_row=_HEADER_ROWS, values_only=True), 1)
        )
        for page in book.worksheets
        if sheet is None or matches(sheet, [page.title])
    }
    name = max(headers, key=headers.__getitem__)
    if (
        len(rivals := [title for title, (score, _) in headers.items() if score[0] == headers[name][0][0] and score[1]])
        > 1
    ):
        raise InputError(f"the sheets {rivals} could each be the table. Choose one with --sheet.")
    page, header_row = book[name], -headers[name][1]
    rows = [list(row) for row in page.iter_rows(values_only=True)]
    for area in page.merged_cells.ranges:
        for row in rows[area.min_row : area.max_row]:
            row[area.min_col - 1] = rows[area.min_row - 1][area.min_col - 1]
    if len(rows) <= header_row:
        raise InputError(f"the sheet {name!r} has no rows under a header.")
    frame = pd.DataFrame(rows[header_row:], index=range(header_row + 1, len(rows) + 1), dtype=object)
    return _with_header(frame.map(_text).astype("category"), rows[header_row - 1])


def _text(cell: Any) -> str:
    return "" if cell is None else unguard_cell(label(cell))


def _with_header(frame: pd.DataFrame, header: Sequence[Any]) -> pd.DataFrame:
    """Name the columns, and drop empty rows and repeats of the header."""
    names = [_text(name) for name in header]
    cells = [frame[position].map(_text).astype("category") for position in frame.columns]
    empty = pd.concat([column == "" for column in cells], axis=1).all(axis=1)
    repeated = pd.concat([column == name for column, name in zip(cells, names, strict=True)], axis=1).all(axis=1)
    table = pd.concat(cells, axis=1)[~(empty | repeated)].set_axis(names, axis=1)
    table.attrs["keep_order"] = False
    return table
