"""A Quarto project around a manuscript: its files, and its link to the data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from evenhand._errors import InputError, suggestion
from evenhand.reporting.ledger import escape

CONFIG_FILE, ENTRY_FILE, MANUSCRIPT_FILE = "_quarto.yml", "paper.qmd", "manuscript/paper.qmd"
TEMPLATE, STARTERS = Path(__file__).parent / "template", Path(__file__).parent / "starters"

_ENTRY = "---\njupyter: python3\n---\n\n{{< include manuscript/paper.qmd >}}\n"
_PATHS = ("data", "study", "controls")
_LINK_HELP = """# With one frozen dataset in this project, the manuscript finds it. With several, name one:
# evenhand:
#   data: data/main
"""


def report_source(sections: Sequence[str] = ()) -> str:
    text = (TEMPLATE / "report.qmd").read_text(encoding="utf-8")
    return text.replace("<!-- extensions -->\n", "\n".join(sections))


def report_files(metadata: Mapping[str, Any], link: Mapping[str, Any], source: str) -> dict[str, bytes]:
    shown = {**metadata, "format": {"html": {"include-after-body": "manuscript/provenance.html"}}}
    assets = {f"manuscript/{name}": (TEMPLATE / name).read_bytes() for name in ("references.bib", "provenance.html")}
    return _project_files(shown, link, source.encode()) | assets


def starter_files(link: Mapping[str, Any]) -> dict[str, bytes]:
    metadata = {
        "title": "A conjoint analysis of ratings",
        "author": [{"name": "Your name", "affiliations": [{"name": "Your institution"}]}],
        "date": "today",
    }
    files = _project_files(metadata, link, (STARTERS / "paper.qmd").read_bytes())
    return files | {"manuscript/references.bib": (STARTERS / "references.bib").read_bytes()}


def is_starter(source: str) -> bool:
    return source.rstrip().endswith((STARTERS / "paper.qmd").read_text(encoding="utf-8").rstrip())


def starter_study(design: str) -> dict[str, bytes]:
    designs = sorted(path.parent.name for path in STARTERS.glob("*/study.toml"))
    if design not in designs:
        raise InputError(f"--design: no design {design!r}. {suggestion(design, designs)}")
    return {path.name: path.read_bytes() for path in (STARTERS / design).iterdir()}


def as_metadata(text: str) -> str:
    """Quarto expands a shortcode in metadata however it is escaped, so braces become brackets."""
    return escape(text.translate(str.maketrans("{}", "()")))


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def find_project(start: Path) -> Path | None:
    """The nearest Quarto project at or above `start`."""
    return next((f for f in (start.resolve(), *start.resolve().parents) if (f / CONFIG_FILE).is_file()), None)


def read_config(project: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load((project / CONFIG_FILE).read_bytes()) or {})
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{project / CONFIG_FILE}: not valid YAML ({error}). Correct it.") from error


def read_link(project: Path) -> dict[str, Any]:
    """The project's DATA and the options that describe it."""
    link = dict(read_config(project).get("evenhand") or {})
    link.pop("exclude", None)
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


def _project_files(metadata: Mapping[str, Any], link: Mapping[str, Any], source: bytes) -> dict[str, bytes]:
    config = {
        "project": {"type": "default", "output-dir": "_output", "execute-dir": "project", "render": [ENTRY_FILE]},
        **metadata,
        "bibliography": "manuscript/references.bib",
        "metadata-files": ["manuscript/formats.yml"],
        **({"evenhand": dict(link)} if link else {}),
    }
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    if not link:
        text += _LINK_HELP
    assets = {
        f"manuscript/{name}": (TEMPLATE / name).read_bytes() for name in ("formats.yml", "print.typ", "abstract.lua")
    }
    return {CONFIG_FILE: text.encode(), ENTRY_FILE: _ENTRY.encode(), MANUSCRIPT_FILE: source, **assets}
