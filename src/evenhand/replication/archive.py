"""Packing a replication package, so that the same input gives the same bytes."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evenhand.replication.documentation import documentation, template
from evenhand.reporting.ledger import Paper
from evenhand.reporting.results import Results
from evenhand.tables.export import csv_text

_PACKAGES = ("", "study", "collection", "analysis", "manuscript", "published")


def write_bundle(
    out: Path, results: Results, paper: Paper, datasets: Mapping[str, Path], project: Mapping[str, bytes]
) -> None:
    """`datasets` maps a place in the archive to a frozen directory; `project` is the Quarto project's files."""
    files = dict(project) | dict(_code())
    for place, directory in datasets.items():
        files |= {f"{place}/{name}": content for name, content in _contents(directory)}
    texts = {f"results/{name}.csv": csv_text(table) for name, table in results.tables.items()}
    texts |= {"results/ledger.json": paper.as_json(), "requirements.txt": _pinned_versions()}
    texts |= {name: template(name) for name in ("reproduce.py", "pooled.R")}
    texts |= documentation(results, paper, list(datasets), project["manuscript/paper.qmd"].decode())
    files |= {name: text.encode() for name, text in texts.items()}
    files["SHA256SUMS"] = "".join(
        f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)
    ).encode()

    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.tmp")
    with zipfile.ZipFile(draft, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    draft.replace(out)


def _contents(directory: Path) -> Iterator[tuple[str, bytes]]:
    for path in directory.rglob("*"):
        relative = path.relative_to(directory)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
            yield relative.as_posix(), path.read_bytes()


def _code() -> Iterator[tuple[str, bytes]]:
    # In a checkout each subpackage has its own root, so they are gathered one by one.
    for name in _PACKAGES:
        package = f"evenhand.{name}".rstrip(".")
        for relative, content in _contents(Path(str(import_module(package).__file__)).parent):
            yield f"code/{package.replace('.', '/')}/{relative}", content
    yield ("code/pyproject.toml", template("pyproject.toml").replace("$version", metadata.version("evenhand")).encode())


def _pinned_versions() -> str:
    """The installed version of everything that evenhand needs."""
    pins: dict[str, str] = {}
    waiting = ["evenhand"]
    while waiting:
        for requirement in map(Requirement, metadata.requires(waiting.pop()) or []):
            name = canonicalize_name(requirement.name)
            if name not in pins and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
                pins[name] = metadata.version(name)
                waiting.append(name)
    return "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))
