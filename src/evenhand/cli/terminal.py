"""Printing. Results go to stdout and everything else to stderr, always as plain text."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from evenhand.study.text import printable

if TYPE_CHECKING:
    import pandas as pd


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    print(printable(text))


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        show("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def show_frame(table: "pd.DataFrame") -> None:
    show_table(list(table.columns), table.itertuples(index=False))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return "-"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
