"""What a replication package takes from the author's project and from this environment."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evenhand._errors import InputError
from evenhand.reporting.project import CONFIG_FILE, read_config

MAX_PROJECT_BYTES = 1_000_000_000

_MADE_AGAIN = re.compile(r"_output|_cache|_freeze|_site|__pycache__|node_modules|build|.*(\.egg-info|_files|-audit)")
_NEVER_PACKED = re.compile(r".*\.(zip|pyc|quarto_ipynb\w*|pem|key|env)|_environment.*")
_IMPORT = re.compile(rb"^\s*(?:from|import)\s+(\w+)", re.M)


def project_contents(root: Path, out: Path) -> dict[str, bytes]:
    """Its files, without hidden ones, environments, outputs, and what `evenhand: exclude:` names."""
    excluded = [out.resolve(), *(root / name for name in (read_config(root).get("evenhand") or {}).get("exclude", []))]
    paths = []
    for place, folders, names in os.walk(root):
        folder = Path(place)
        folders[:] = [
            name
            for name in folders
            if not (name[0] == "." or _MADE_AGAIN.fullmatch(name) or folder / name in excluded)
            and not any((folder / name / mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
        ]
        paths += [folder / name for name in names if name[0] != "." and not _NEVER_PACKED.fullmatch(name)]
    paths = [path for path in paths if path not in excluded and path.is_file()]
    if sum(path.stat().st_size for path in paths) > MAX_PROJECT_BYTES:
        raise InputError(
            f"{root} holds over {MAX_PROJECT_BYTES:,} bytes. List what to leave out under `evenhand: exclude:` "
            f"in {CONFIG_FILE}."
        )
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def refuse_keys(files: Mapping[str, bytes], variables: Iterable[str]) -> None:
    for variable in variables:
        key = os.environ.get(variable, "").strip().encode()
        if holder := next((name for name, content in files.items() if len(key) > 8 and key in content), None):
            raise InputError(f"{holder} holds the key in {variable}, so nothing was packed. Take it out of the file.")


def folder_contents(directory: Path) -> Iterator[tuple[str, bytes]]:
    for path in directory.rglob("*"):
        relative = path.relative_to(directory)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
            yield relative.as_posix(), path.read_bytes()


def pinned_versions(project: Mapping[str, bytes]) -> str:
    """The installed version of everything that evenhand needs, and that the project's code imports."""
    code = b"\n".join(content for name, content in project.items() if name.endswith((".py", ".qmd")))
    owners = metadata.packages_distributions()
    imported = {owner for module in _IMPORT.findall(code) for owner in owners.get(module.decode(), [])}
    pins: dict[str, str] = {}
    waiting = ["evenhand", *imported]
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in pins:
            pins[name] = metadata.version(name)
            needs = map(Requirement, metadata.requires(name) or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()) if name != "evenhand")
