"""The classes of R's columns that rdata would leave as bare numbers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rdata import conversion

#: The key in a frame's `attrs` for each labelled column's codes and their labels.
LABELS = "value_labels"


class _Labelled(NamedTuple):
    codes: pd.Series
    labels: dict[Any, str]


def _series(values: Any) -> pd.Series:
    return pd.Series(values if isinstance(values, np.ma.MaskedArray) else np.asarray(values))


def _labelled(values: Any, attributes: Mapping[str, Any]) -> _Labelled:
    """haven's column, without the values that it declares missing."""
    codes = _series(values)
    codes = codes.mask(codes.isin(np.asarray(attributes.get("na_values", []))))
    if "na_range" in attributes:
        codes = codes.mask(codes.between(*np.asarray(attributes["na_range"])))
    named: Any = attributes.get("labels")
    # Only a vector of numbers keeps its names. Codes that are text are their own labels.
    names = next(iter(named.coords.values())).values if hasattr(named, "coords") else []
    return _Labelled(codes, dict(zip(np.asarray(named).ravel().tolist(), map(str, names), strict=False)))


def _dates(values: Any, _: Mapping[str, Any]) -> Any:
    return pd.to_datetime(_series(values), unit="D").dt.date.array


def _times(values: Any, attributes: Mapping[str, Any]) -> Any:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_series(values), unit="s", utc=True).dt.tz_convert(zone).array


def _long_integers(values: Any, _: Mapping[str, Any]) -> Any:
    """bit64 keeps an integer's bits in a double, and its least value means missing."""
    integers = np.asarray(values, dtype=np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    labelled = {name: column for name, column in columns.items() if isinstance(column, _Labelled)}
    plain = dict(columns) | {name: column.codes.array for name, column in labelled.items()}
    frame: pd.DataFrame = conversion.DEFAULT_CLASS_MAP["data.frame"](plain, attributes)
    frame.attrs[LABELS] = {str(name): column.labels for name, column in labelled.items()}
    return frame


CONSTRUCTORS: Any = {
    **conversion.DEFAULT_CLASS_MAP,
    "data.frame": _data_frame,
    "haven_labelled": _labelled,
    "Date": _dates,
    "POSIXct": _times,
    "integer64": _long_integers,
}
