"""Files that carry their own types: Parquet, Stata, SPSS and R. Factor order and value labels are kept."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from evenhand._errors import InputError
from evenhand.tables.factors import find, label, matches

#: It takes the path, the outcome's name if that is known, and the name of one of several tables.
Reader = Callable[[Path, Sequence[str], str | None], pd.DataFrame]


def reader_for(path: Path, magic: bytes) -> Reader | None:
    readers: list[tuple[bytes, tuple[str, ...], Reader]] = [
        (b"PAR1", (".parquet",), lambda path, *_: pd.read_parquet(path)),
        (b"<stata_dta>", (".dta",), _read_stata),
        (b"$FL", (".sav", ".zsav"), _read_spss),
        (b"RDX", (".rds", ".rda", ".rdata"), _read_r),
    ]
    return next((read for start, ends, read in readers if magic.startswith(start) or path.suffix.lower() in ends), None)


def _read_stata(path: Path, outcome: Sequence[str], _: str | None) -> pd.DataFrame:
    frame = pd.read_stata(path)
    # An outcome with value labels ("1 Chosen") is still a number.
    for name in (name for wanted in outcome for name in matches(wanted, frame.columns)):
        frame[name] = pd.read_stata(path, columns=[name], convert_categoricals=False)[name]
    return frame


def _read_spss(path: Path, outcome: Sequence[str], _: str | None) -> pd.DataFrame:
    import pyreadstat

    try:
        frame, about = pyreadstat.read_sav(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    for name, labels in about.variable_value_labels.items():
        if not any(matches(wanted, [name]) for wanted in outcome):
            frame[name] = _labelled(frame[name], labels)
    return frame


def _labelled(codes: pd.Series, labels: dict[object, str]) -> pd.Categorical:
    names = {code: labels.get(code, label(code)) for code in sorted(codes.dropna().unique())}
    return pd.Categorical(codes.map(names), list(dict.fromkeys(names.values())))


def _read_r(path: Path, _: Sequence[str], name: str | None) -> pd.DataFrame:
    import rdata

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about classes that it leaves as they are, such as a tibble's
            content = rdata.read_rda(path)
    except Exception as error:  # A damaged file can fail anywhere in the parser, with any exception.
        raise ValueError(error) from error
    objects = content if isinstance(content, dict) else {path.stem: content}
    frames = {str(key): value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames or (len(frames) > 1 and not name):
        raise InputError(f"it holds the data frames {list(frames)}. Save one alone, or choose it with --sheet.")
    frame = frames[find(name, list(frames), "no data frame")] if name else next(iter(frames.values()))
    return frame.rename(columns=str).rename_axis(None)
