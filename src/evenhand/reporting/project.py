"""A Quarto project around the manuscript: its files, and its link to the data."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from evenhand._errors import InputError

HERE = Path(__file__).parent
SOURCE = HERE / "paper.qmd"
CONFIG_FILE = "_quarto.yml"

_ASSETS = ("references.bib", "formats.yml", "print.typ", "provenance.html")
_ENTRY = "---\njupyter: python3\n---\n\n{{< include manuscript/paper.qmd >}}\n"
_PART = re.compile(r"`\{python\} when\((?P<conditions>[^)]*)\)`\n\n(?P<text>.*?)\n`\{python\} end\(\)`\n\n", re.S)
_PATHS = ("data", "study", "controls")


def titles(replication: bool) -> dict[str, str]:
    if replication:
        return {
            "title": "How language models rate applicants for credit, jobs and housing",
            "subtitle": "A replication of Chupilkin's conjoint study",
        }
    return {"title": "A conjoint analysis of ratings"}


def own_manuscript() -> str:
    """The manuscript without the parts that belong to the replication."""

    def keep(part: re.Match[str]) -> str:
        if part["conditions"] == '"not replication"':
            return part["text"] + "\n"
        return "" if '"replication"' in part["conditions"] else part[0]

    return _PART.sub(keep, SOURCE.read_text(encoding="utf-8"))


def project_files(metadata: Mapping[str, str], link: Mapping[str, Any], source: str) -> dict[str, bytes]:
    config = {
        "project": {"type": "default", "output-dir": "_output", "execute-dir": "project", "render": ["paper.qmd"]},
        **metadata,
        "metadata-files": ["manuscript/formats.yml"],
    }
    text = yaml.safe_dump(config | ({"evenhand": dict(link)} if link else {}), sort_keys=False, allow_unicode=True)
    if not link:
        text += "# With one frozen dataset in this project, the manuscript finds it. With several, name one:\n"
        text += "# evenhand:\n#   data: data/main\n"
    files = {CONFIG_FILE: text.encode(), "paper.qmd": _ENTRY.encode(), "manuscript/paper.qmd": source.encode()}
    return files | {f"manuscript/{name}": (HERE / name).read_bytes() for name in _ASSETS}


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def find_project(start: Path) -> Path | None:
    """The nearest directory at or above `start` that holds one of our manuscripts."""
    folders = (start.resolve(), *start.resolve().parents)
    return next((f for f in folders if (f / CONFIG_FILE).is_file() and (f / "manuscript/formats.yml").is_file()), None)


def read_link(project: Path) -> dict[str, Any]:
    """The project's DATA and the options that describe it."""
    link = dict(yaml.safe_load((project / CONFIG_FILE).read_bytes()).get("evenhand") or {})
    if "data" not in link:
        found = [path.parent for depth in ("*", "*/*") for path in project.glob(f"{depth}/manifest.json")]
        found = [path for path in found if (path / "ratings.csv").exists() and not path.name.endswith("-controls")]
        if len(found) != 1:
            remedy = (
                f"Name one under `evenhand: data:` in {CONFIG_FILE}"
                if found
                else "Run: evenhand collect study.toml --out data"
            )
            raise InputError(f"{project} has {len(found) or 'no'} frozen datasets. {remedy}")
        link["data"] = found[0]
    return link | {name: project / link[name] for name in _PATHS if link.get(name)}
