"""CSV and TSV files as people save them."""

import contextlib
import csv
import io
import itertools
import re
import warnings
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evenhand._errors import InputError
from evenhand.tables.factors import looks_missing
from evenhand.tables.grid import HEADER_ROWS, header_score, text_of

_SPARE_FIELDS = 8
_SEPARATORS = (",", ";", "\t", "|")
_WAS_QUOTED = "\ue000"
_NEVER_QUOTED = re.compile(r"[-+\d.,eE]*|TRUE|FALSE")


def read_delimited(data: bytes, columns: Sequence[str]) -> tuple[pd.DataFrame, list[str], str]:
    """The cells, the header and the separator."""
    data = data.rstrip(b"\x1a")
    head = data[:100_000].decode(errors="ignore")
    best: tuple[tuple[int, int], str, int, list[str]] = ((0, 0), ",", 0, [])
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
        # A header is on one line; under the wrong separator, a long cell's lines would pass for one.
        for row in itertools.islice(reader, HEADER_ROWS):
            score = header_score(row, columns)
            if score > best[0] and (score[0] > best[0][0] or not best[0][0] or reader.line_num <= best[2]):
                best = score, separator, reader.line_num, row
    _, separator, header_line, header = best
    if not header:
        raise InputError("the file is empty.")
    lines = data[:100_000].splitlines(keepends=True)[:header_line]
    start = sum(map(len, lines))
    cells = _parse(data, start, separator, len(header))
    cells.index += header_line + 1
    for spare in cells.columns[len(header) :]:
        if filled := [text for text in cells[spare].cat.categories if text_of(text)]:
            raise InputError(
                f"row {cells[spare].isin(filled).idxmax()} has more fields than the header. "
                f"Quote any value that holds {separator!r}."
            )
    cells = cells.iloc[:, : len(header)].copy()
    if lines[-1].count(b'"') >= 2 * len([name for name in header if name]):
        _blank_bare_missing(cells, data[start:], separator)
    return cells, header, separator


def _parse(data: bytes, start: int, separator: str, width: int) -> pd.DataFrame:
    """Every cell as text, so that 01 stays a label. Arrow is much the faster, but takes only regular files."""
    if f'{separator} "'.encode() not in data:
        names, text = list(map(str, range(width))), pa.dictionary(pa.int32(), pa.string())
        with contextlib.suppress(pa.ArrowInvalid):
            table = arrow_csv.read_csv(
                pa.py_buffer(data)[start:],
                arrow_csv.ReadOptions(column_names=names),
                arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in data, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, text)),
            )
            return table.to_pandas().set_axis(range(width), axis=1)
    body = io.BytesIO(data)
    body.seek(start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.ParserWarning)
        cells = pd.read_csv(
            body,
            sep=separator,
            names=range(width + _SPARE_FIELDS),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    return cells.astype("category")


def _blank_bare_missing(cells: pd.DataFrame, body: bytes, separator: str) -> None:
    """In a file that quotes its labels, as R does, a bare NA is no label."""
    doubtful = [position for position in cells if any(map(looks_missing, cells[position].cat.categories))]
    if not doubtful:
        return
    marked = re.sub(rb'"([^"]*(?:""[^"]*)*)"', b'"' + _WAS_QUOTED.encode() + rb'\1"', body)
    shown = _parse(marked, 0, separator, cells.shape[1])
    for position in doubtful:
        bare = [text for text in shown[position].cat.categories if not text.startswith(_WAS_QUOTED)]
        if all(looks_missing(text) or _NEVER_QUOTED.fullmatch(text.strip()) for text in bare):
            cells[position] = cells[position].mask(shown[position].isin([*filter(looks_missing, bare)]).to_numpy())
