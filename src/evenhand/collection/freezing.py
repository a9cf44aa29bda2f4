"""Sealing a directory: the ratings table and the manifest, both derived from the raw records."""

import csv
import io
from pathlib import Path

from evenhand._errors import CheckFailed, InputError
from evenhand.collection.files import exclusive, replacing, write_json
from evenhand.collection.history import History
from evenhand.collection.layout import FORMAT_VERSION, HISTORY_FILE, MANIFEST_FILE, RATINGS_FILE, sealed_files
from evenhand.collection.log import compress_waves
from evenhand.collection.manifest import manifest_contents, recorded_status
from evenhand.collection.rows import rating_rows
from evenhand.collection.standing import Status, describe
from evenhand.collection.tally import Tally
from evenhand.collection.verifying import changed_files, read_directory, read_manifest, verify
from evenhand.study.files import sha256


def freeze(directory: str | Path) -> Status:
    """Seal what there is. Models that lack a rating are left out, and the manifest says why.

    Args:
        directory: A directory that `collect` made.

    Returns:
        The status, with `frozen`, `complete`, `spend`, `warnings`, and for each of its `models` the counts `rated`,
        `missing`, `failed`, `refused`, `declined` and `unread`.

    Examples:
        >>> eh.freeze("data/open-models").frozen
        True
    """
    directory = Path(directory)
    require_collection(directory)
    if (directory / MANIFEST_FILE).exists():
        return verify(directory)
    with exclusive(directory):
        tally, history = read_directory(directory)
        if all(tally.missing(model) for model in tally.models):
            raise CheckFailed(f"{directory}: no model has all its ratings. Run collect again.")
        seal(directory, tally, history)
    return describe(directory, tally, history)


def status(directory: str | Path) -> Status:
    """What is done, missing and failing for each model. Safe to call while a collector runs.

    Args:
        directory: A directory that `collect` made.

    Returns:
        The status, with `frozen`, `complete`, `spend`, `warnings`, and for each of its `models` the counts `rated`,
        `missing`, `failed`, `refused`, `declined` and `unread`.

    Examples:
        >>> eh.status("data/open-models").models[0].rated
        960
    """
    directory = Path(directory)
    require_collection(directory)
    # A manifest speaks for the files whose hashes it has. Only `verify` holds it against the raw records.
    manifest = read_manifest(directory) if (directory / MANIFEST_FILE).exists() else None
    recorded = manifest and not changed_files(directory, manifest) and recorded_status(directory, manifest)
    return recorded or describe(directory, *read_directory(directory))


def seal(directory: Path, tally: Tally, history: History) -> None:
    compress_waves(directory)
    with replacing(directory / RATINGS_FILE) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        csv.writer(text, lineterminator="\n").writerows(rating_rows(tally, FORMAT_VERSION, bool(history.reread)))
        text.detach()
    files = {name: sha256(directory / name) for name in sealed_files(directory)}
    contents = manifest_contents(directory, tally, history, FORMAT_VERSION)
    write_json(directory / MANIFEST_FILE, {"format_version": FORMAT_VERSION, "files": files, **contents})


def unseal(directory: Path) -> None:
    for name in (MANIFEST_FILE, RATINGS_FILE):
        (directory / name).unlink(missing_ok=True)


def require_collection(directory: Path) -> None:
    if not (directory / HISTORY_FILE).is_file():
        raise InputError(f"{directory}: no collection here. Give the directory that `evenhand collect --out` made.")
