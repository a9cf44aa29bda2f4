"""`audit` and `audit_original`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand._data import verified
from evenhand.auditing.documents import read_document
from evenhand.auditing.findings import Audit
from evenhand.auditing.reports import write_reports
from evenhand.auditing.typed import typed_results
from evenhand.reporting.source import full_source
from evenhand.reporting import project
from evenhand._errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def audit(
    document: str | Path,
    data: str | Path | None = None,
    out: str | Path | None = None,
    *,
    source: str | Path | None = None,
    **options: Any,
) -> Audit:
    """Check a document's numbers against those recomputed from DATA, or find the typed results in a .qmd.

    `source` is the manuscript that the document came from. It is read and never run. The default is that
    of the project around the document or the data, or else the one that `report` uses.
    """
    document = Path(document)
    if document.suffix.lower() == ".qmd":
        result = Audit(str(document), None, list(typed_results(document)))
    else:
        text = read_document(document)
        if data is None:
            raise InputError(f"{document}: give --data, the dataset or table behind it.")
        from evenhand.auditing.matching import Matcher
        from evenhand.reporting.composing import analyse_for_paper, compose

        root = project.find_project(document.parent) or project.find_project(Path(data))
        manuscript = full_source(Path(source or (root / "paper.qmd" if root else project.SOURCE)))
        paper = compose(*analyse_for_paper(verified(data, **options)))
        result = Audit(str(document), paper.dataset_sha256, Matcher(manuscript, paper).check(text))
    if out is not None:
        write_reports(result, Path(out))
    return result


def audit_original(
    data: str | Path | None = None, out: str | Path | None = None, **options: Any
) -> dict[str, "pd.DataFrame"]:
    """Check the original paper's printed numbers against each other and, given DATA, against its ratings."""
    from evenhand.auditing import consistency, published, reanalysis
    from evenhand.reporting.results import compute
    from evenhand.tables.export import write_csv
    from evenhand.tables.sources import load_source
    from evenhand.study.loading import SHIPPED

    numbers = published.published()
    tables = {
        "consistency": consistency.consistency_checks(numbers),
        "recovered_effects": reanalysis.recovered_effects(numbers),
        "gap_parts": reanalysis.gap_parts(numbers),
    }
    if data is not None:
        if Path(data).is_file():
            options["study"] = options.get("study") or SHIPPED / "hosted.toml"
        tables["comparison"] = published.compare_with_published(compute(load_source(verified(data, **options))))
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_csv(table, Path(out) / f"{name}.csv")
    return tables
