"""`init`, `report`, `ledger` and `bundle`, and the manuscript's way in."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenhand._data import verified, verify_spec
from evenhand.reporting.cache import cached_paper
from evenhand.reporting.ledger import Paper, escape
from evenhand.reporting.script import Script
from evenhand.reporting.source import expand, full_source
from evenhand.tables.spec import DataSpec, data_spec
from evenhand.reporting import project, quarto
from evenhand._errors import InputError

_CACHE = "_cache"


def open_paper() -> Script:
    """For a manuscript's first cell: the verified, computed paper of the Quarto project in this directory."""
    root = project.find_project(Path.cwd())
    if root is None:
        raise InputError("This is not an evenhand project. Make one with `evenhand init DIR`.")
    paper, figures = cached_paper(data_spec(**project.read_link(root)), root / _CACHE, verify_spec)
    # Quarto lets a failed inline call pass, so a call that cannot be answered is refused here.
    expand(full_source(root / "paper.qmd"), paper)
    return Script(paper, f"{_CACHE}/{figures.name}", with_provenance=quarto.is_rendering_html())


def init(directory: str | Path) -> Path:
    """Make a project with a study file and a manuscript. Returns the study file."""
    from evenhand.study.loading import SHIPPED

    directory = Path(directory)
    files = project.project_files(project.titles(replication=False), {}, project.own_manuscript())
    files |= {"study.toml": (SHIPPED / "starter.toml").read_bytes()}
    if taken := [name for name in files if (directory / name).exists()]:
        raise InputError(f"{directory / taken[-1]} already exists, and nothing was changed. Give a new directory.")
    git = {
        ".gitignore": b"_output/\n_cache/\n.quarto/\n.lock\n",
        ".gitattributes": b"# Frozen files are hashed.\ndata/** -text\n",
    }
    project.write_files(
        directory, files | {name: text for name, text in git.items() if not (directory / name).exists()}
    )
    return directory / "study.toml"


def ledger(data: str | Path, **options: Any) -> Paper:
    """Every number and computed word of the manuscript for DATA, recomputed."""
    from evenhand.reporting.composing import analyse_for_paper, compose

    return compose(*analyse_for_paper(verified(data, **options)))


def report(
    data: str | Path, out: str | Path, *, formats: Sequence[str] = tuple(quarto.FORMATS), **options: Any
) -> list[Path]:
    """Render the manuscript for any DATA into `out`, with its ledger. Returns the documents."""
    spec = data_spec(data, **options)
    quarto.check_formats(formats)
    quarto.find_quarto()
    Path(out).mkdir(parents=True, exist_ok=True)
    paths = {name: str(path.resolve()) for name in ("data", "study", "controls") if (path := getattr(spec, name))}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        # Computed here, where an error in the data gets our message and not a traceback from Quarto.
        paper, _ = cached_paper(spec, root / _CACHE, verify_spec)
        project.write_files(root, project.project_files(_titles(spec, paper), paths | spec.options, _source(None)))
        (Path(out) / "ledger.json").write_bytes(paper.as_json().encode())
        return [Path(shutil.copy(document, out)) for document in quarto.render(root, formats)]


def bundle(directory: str | Path, out: str | Path, *, controls: str | Path | None = None) -> Path:
    """Write a replication package for a frozen dataset, with the manuscript of the project that holds it."""
    from evenhand.replication.archive import write_bundle
    from evenhand.reporting.composing import analyse_for_paper, compose

    if not Path(directory).is_dir() or Path(directory).resolve() in Path(out).resolve().parents:
        raise InputError(f"{directory}: give a frozen dataset's directory, and an --out outside it.")
    spec = verified(directory, controls=controls)
    results, edits = analyse_for_paper(spec)
    paper = compose(results, edits)
    place = f"data/{spec.data.resolve().name}"
    datasets = {place: spec.data}
    link = {"data": place}
    if spec.controls:
        link["controls"] = f"data/controls/{spec.controls.resolve().name}"
        datasets[link["controls"]] = spec.controls
    root = project.find_project(spec.data)
    files = project.project_files(_titles(spec, paper), link, _source(root))
    if root:
        files |= {
            f"manuscript/{p.name}": p.read_bytes()
            for p in (root / "manuscript").iterdir()
            if p.is_file() and p.suffix != ".py"
        }
    write_bundle(Path(out), results, paper, datasets, files)
    return Path(out)


def _source(root: Path | None) -> str:
    return (root / "manuscript/paper.qmd" if root else project.SOURCE).read_text(encoding="utf-8")


def _titles(spec: DataSpec, paper: Paper) -> dict[str, str]:
    from evenhand.study.loading import load_study

    titles = project.titles(paper.conditions["replication"])
    if spec.study_file and not paper.conditions["replication"]:
        # Quarto expands a shortcode in a title however it is escaped, so braces become brackets.
        title = escape(load_study(spec.study_file).title.translate(str.maketrans("{}", "()")))
        return {"title": title, "subtitle": titles["title"]}
    return titles
