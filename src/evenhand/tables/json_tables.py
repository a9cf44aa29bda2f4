"""JSON and JSON Lines: a record for each row, or a list for each column."""

import io
import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from evenhand._errors import InputError
from evenhand.tables.factors import matches

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_json(text: str, columns: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The cells and the header. A nested key becomes a column named `outer.inner`."""
    if not text.strip():
        raise InputError("it is empty.")
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        if not error.msg.startswith("Extra data"):
            raise InputError(f"line {error.lineno} is not valid JSON ({error.msg}). Correct it.") from None
        lines = io.StringIO(text, newline=None)
        content = [_record(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    except RecursionError:
        raise InputError("it is nested too deeply to be a table.") from None
    frame = pd.json_normalize(_records(content, columns)).astype(object)
    cells = frame.map(_cell).set_axis(pd.RangeIndex(1, len(frame) + 1))
    return cells.set_axis(range(frame.shape[1]), axis=1), list(map(str, frame.columns))


def _record(number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except (json.JSONDecodeError, RecursionError):
        raise InputError(f"line {number} is not valid JSON. Correct or remove it.") from None


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _records(content: Any, columns: Sequence[str]) -> Any:
    if _is_records(content):
        return content
    if not isinstance(content, dict) or not content:
        raise InputError("it holds no table. Give a list of objects, or one object on each line.")
    if {"columns", "data"} <= set(content):  # pandas' orient="split"
        return [dict(zip(content["columns"], row, strict=True)) for row in content["data"]]
    if inner := [name for name, value in content.items() if _is_records(value)]:
        fitting = [name for name in inner if all(matches(column, content[name][0]) for column in columns[:1])] or inner
        if len(fitting) > 1:
            raise InputError(f"each of {fitting} could be the table. Save one of them alone.")
        return content[fitting[0]]
    if not all(isinstance(value, list | dict) for value in content.values()):
        return [content]
    is_by_row = all(name.isdigit() for name in content)
    table = pd.DataFrame(content, dtype=object)
    return (table.T if is_by_row else table).to_dict("records")


def _cell(value: Any) -> Any:
    # As a value True equals 1, and the two would become one label.
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value
