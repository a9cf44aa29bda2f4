"""Computing a paper once for all output formats, keyed by the bytes of the data and of the code."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from evenhand import analysis, published, study
from evenhand.reporting.ledger import Claim, Paper
from evenhand.tables.spec import DataSpec

_LIBRARIES = ("numpy", "scipy", "pandas", "pyfixest", "linearmodels", "matplotlib")


def cached_paper(spec: DataSpec, cache: Path, verify: Callable[[DataSpec], None]) -> tuple[Paper, Path]:
    """The paper and the folder of its figures. Data are verified whenever any byte of them is new."""
    folder = cache / _fingerprint(spec)
    stored = folder / "paper.json"
    if not stored.is_file():
        verify(spec)
        from evenhand.reporting.composing import analyse_for_paper, compose
        from evenhand.reporting.figures import save_figures

        results, edits = analyse_for_paper(spec)
        for earlier in cache.glob("*/paper.json"):
            shutil.rmtree(earlier.parent)
        folder.mkdir(parents=True, exist_ok=True)
        save_figures(results, edits, folder, ("png",))
        draft = stored.with_suffix(".tmp")
        draft.write_text(json.dumps(asdict(compose(results, edits))), encoding="utf-8")
        draft.replace(stored)
    fields = json.loads(stored.read_bytes())
    return Paper(**fields | {"claims": {key: Claim(*claim) for key, claim in fields["claims"].items()}}), folder


def _fingerprint(spec: DataSpec) -> str:
    digest = hashlib.sha256(
        repr((spec.data.resolve().name, spec.options, [*map(metadata.version, _LIBRARIES)])).encode()
    )
    code = (Path(str(package.__file__)).parent for package in (analysis, study, published))
    for root in (spec.data, spec.study, spec.controls, *code):
        for path in _files(root) if root else ():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _files(root: Path) -> Iterator[Path]:
    paths = sorted(root.rglob("*")) if root.is_dir() else [root]
    return (path for path in paths if path.is_file() and path.suffix != ".pyc" and path.name != ".lock")
