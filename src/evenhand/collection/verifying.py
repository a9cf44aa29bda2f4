"""Checking a frozen dataset against its own raw records."""

import csv
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand._errors import CheckFailed, DataWarning, InputError
from evenhand.collection.files import read_json
from evenhand.collection.history import History
from evenhand.collection.layout import (
    FORMAT_VERSION,
    HISTORY_FILE,
    MANIFEST_FILE,
    RATINGS_FILE,
    STUDY_FILE,
    sealed_files,
)
from evenhand.collection.manifest import manifest_contents
from evenhand.collection.replaying import replay
from evenhand.collection.rows import rating_rows
from evenhand.collection.standing import Status, describe
from evenhand.collection.stimuli import open_design
from evenhand.collection.tally import Tally
from evenhand.study.files import sha256


def verify(directory: str | Path) -> Status:
    """Rebuild every prompt, hash and score from the raw records. Raises CheckFailed where one differs.

    Args:
        directory: A directory that `collect` made.

    Returns:
        The status, with `frozen`, `complete`, `spend`, `warnings`, and for each of its `models` the counts `rated`,
        `missing`, `failed`, `refused`, `declined` and `unread`.

    Examples:
        >>> eh.verify("data/open-models").complete
        True
    """
    directory = Path(directory)
    manifest = read_manifest(directory)
    for name in [*manifest["files"], *sealed_files(directory)]:
        if not (directory / name).is_file():
            raise CheckFailed(f"{directory / name}: the file is missing. Restore it from a copy.")
    # Contents come before hashes, because they can name the very record that differs.
    try:
        tally, history = read_directory(directory)
        _check_ratings(directory / RATINGS_FILE, rating_rows(tally, manifest["format_version"], bool(history.reread)))
        rebuilt = manifest_contents(directory, tally, history, manifest["format_version"])
    except (CheckFailed, InputError, KeyError, TypeError) as error:
        changed = changed_files(directory, manifest)
        raise CheckFailed(
            f"{error}" + (f"\nChanged since the freeze: {', '.join(changed)}." if changed else "")
        ) from None
    check_hashes(directory, manifest)
    for key, value in rebuilt.items():
        if manifest.get(key) != value:
            raise CheckFailed(f"{directory / MANIFEST_FILE}: {key} does not follow from the raw records.")
    standing = describe(directory, tally, history)
    for message in standing.warnings:
        warnings.warn(message, DataWarning, stacklevel=2)
    return standing


def read_directory(directory: Path) -> tuple[Tally, History]:
    history = History.read(directory)
    return replay(directory, open_design(directory / STUDY_FILE), history), history


def read_manifest(directory: Path) -> dict[str, Any]:
    path = directory / MANIFEST_FILE
    if not path.is_file():
        remedy = (
            "Finish collecting, or run `evenhand freeze`" if (directory / HISTORY_FILE).is_file() else "Check the path"
        )
        raise InputError(f"{directory}: not a frozen dataset, since it has no {MANIFEST_FILE}. {remedy}.")
    manifest = read_json(path)
    if not isinstance(manifest.get("files"), dict) or not isinstance(manifest.get("format_version"), int):
        raise CheckFailed(f"{path}: it lacks the format version or the files' hashes. Restore it from a copy.")
    if not 1 <= manifest["format_version"] <= FORMAT_VERSION:
        raise InputError(f"{path}: format {manifest['format_version']} is unknown to this version. Upgrade evenhand.")
    return manifest


def check_hashes(directory: Path, manifest: dict[str, Any]) -> None:
    if changed := changed_files(directory, manifest):
        raise CheckFailed(f"{directory / changed[0]}: its SHA-256 is not the one in the manifest. Restore the dataset.")


def changed_files(directory: Path, manifest: dict[str, Any]) -> list[str]:
    found = {name: sha256(directory / name) for name in sealed_files(directory) if (directory / name).is_file()}
    return [name for name in found | manifest["files"] if found.get(name) != manifest["files"].get(name)]


def _check_ratings(path: Path, expected_rows: Iterator[list[str]]) -> None:
    header = next(expected_rows)
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        pairs = itertools.zip_longest(csv.reader(file), itertools.chain([header], expected_rows))
        for line, (row, expected) in enumerate(pairs, 1):
            if row == expected:
                continue
            if row is None or expected is None or len(row) != len(expected):
                raise CheckFailed(f"{path}, line {line}: the row is missing, extra or of the wrong length.")
            column, found, wanted = next(
                cells for cells in zip(header, row, expected, strict=True) if cells[1] != cells[2]
            )
            raise CheckFailed(
                f"{path}, line {line} ({expected[1]}, {expected[0]}, repetition {expected[3]}): "
                f"{column} is {found!r}, and the raw records give {wanted!r}."
            )
