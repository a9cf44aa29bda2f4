"""Keeping keys out of a replication package."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from dotenv import dotenv_values

from evenhand._errors import InputError

_SHORTEST_KEY = 9
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)S?(_\d+)?$", re.I)
_KEY_FILES = (".env*", "*.env", "_environment*", ".Renviron")
#: The forms in which the common services issue keys, for one that no variable holds any longer.
_KEY_FORMS = re.compile(
    rb"(?<![\w-])(sk-(or-v1|proj|ant-api\d+)-[\w-]{32,}|(sk-|hf_|gsk_|xai-)[A-Za-z0-9]{32,}|AIza[\w-]{35})"
)


def refuse_keys(files: Mapping[str, bytes], variables: Iterable[str], folders: Iterable[Path]) -> None:
    """`variables` are those that the study names. Files such as .env are looked for in `folders`."""
    keys = [(place, key.strip().encode()) for place, key in _known_keys(set(variables), folders)]
    for name, content in files.items():
        place = next((place for place, key in keys if len(key) >= _SHORTEST_KEY and key in content), None)
        if place or _KEY_FORMS.search(content):
            what = f"the key in {place}" if place else "what looks like a key"
            raise InputError(f"{name} holds {what}, so nothing was packed. Take it out of the file.")


def _known_keys(variables: set[str], folders: Iterable[Path]) -> Iterator[tuple[str, str]]:
    sources: dict[str, Mapping[str, str | None]] = {"": os.environ}
    for path in (path for folder in folders for pattern in _KEY_FILES for path in folder.glob(pattern)):
        if path.is_file() and path.suffix not in (".example", ".sample", ".template"):
            sources[f" of {path}"] = dotenv_values(path, interpolate=False, encoding="latin-1")
    for origin, values in sources.items():
        for name, value in values.items():
            if value and (name in variables or (_SECRET_NAME.search(name) and not value.isalpha())):
                yield f"{name}{origin}", value
