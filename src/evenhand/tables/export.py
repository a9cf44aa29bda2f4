"""Writing a result table."""

from pathlib import Path

import pandas as pd

from evenhand.study.text import guard_cell


def csv_text(table: pd.DataFrame) -> str:
    """Full precision, with labels that no spreadsheet takes for formulas."""
    guarded = table.copy()
    for name in table.columns:
        if not pd.api.types.is_numeric_dtype(table[name]):
            guarded[name] = table[name].map(lambda cell: guard_cell(cell) if isinstance(cell, str) else cell)
    return str(guarded.rename(columns=guard_cell).to_csv(index=False, lineterminator="\n"))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_text(table).encode())
