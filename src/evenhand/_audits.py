"""`audit` and `audit_original`. Each way of auditing imports only what it needs."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand._data import analyse_with_controls, extensions, quantities_of, verified_source, with_controls
from evenhand._errors import InputError
from evenhand.auditing.findings import Audit
from evenhand.auditing.reading.documents import read_document
from evenhand.auditing.reports import write_reports
from evenhand.reporting import project
from evenhand.reporting.source import full_source, uses_ledger
from evenhand.tables.spec import data_spec

if TYPE_CHECKING:
    import pandas as pd

_NEEDS_RUN = "its numbers come from its own code. To run that code and compare, give --source {source} --run."


def audit(
    document: str | Path,
    data: str | Path | None = None,
    out: str | Path | None = None,
    *,
    source: str | Path | None = None,
    run: bool = False,
    claims: str | Path | None = None,
    excerpt: bool = False,
    **options: Any,
) -> Audit:
    """Check a document's numbers. What they are checked against depends on what is given.

    With `source` and `run`, it is what the source's code prints. With `data` and `claims`, it is the quantities that
    the claims file names. With `data` alone, it is the ledger of the automatic report. With nothing, it is each
    other, or for a .qmd, whether any result was typed. Without `run`, no code of a document or its source is run.

    Args:
        document: A PDF, Word, HTML, Markdown, LaTeX, text or .qmd file.
        data: A frozen dataset's directory, or a table.
        out: A folder for `audit.html` and `audit.json`.
        source: The Quarto manuscript that the document came from.
        run: Run the source's code, with your permissions. Do this only for a source that you trust.
        claims: A file that `claims` drafted.
        excerpt: The document is only a part of the paper, so results may be missing.
        options: They describe a table, as for `ledger`.

    Returns:
        The audit, with `ok`, `counts`, `share_found` and `findings`. A finding has a `status`, the number as
        `printed`, its `sentence`, the `computed` value and the `key` or expression behind it.

    Examples:
        >>> _ = Path("draft.txt").write_text("The effect was clear, t(28) = 2.20, p = .01.")
        >>> [(finding.printed, finding.computed) for finding in eh.audit("draft.txt").failures]
        [('.01', '0.03584 to 0.03662')]
    """
    document = Path(document)
    if run and not source:
        raise InputError("--run: give --source, the manuscript to run.")
    if claims and (data is None or run):
        raise InputError("--claims: give --data, the dataset or table behind the document, and not --run.")
    if document.suffix.lower() == ".qmd":
        from evenhand.auditing.copies.typed import typed_results

        result = Audit(str(document), None, list(typed_results(document)), "typed")
    elif source and run:
        result = _against_source(document, Path(source), excerpt)
    elif claims and data:
        result = _against_claims(document, Path(claims), data, options)
    elif data is not None:
        result = _against_ledger(document, Path(data), Path(source) if source else None, excerpt, options)
    elif source:
        raise InputError(f"{document}: {_NEEDS_RUN.format(source=source)} Nothing was run.")
    else:
        from evenhand.auditing.printed.checking import check_itself

        findings = check_itself(read_document(document, math=True, encoding=options.get("encoding")))
        checked = sum(finding.status != "unchecked" for finding in findings)
        result = Audit(str(document), None, findings, "itself", len(findings), checked)
    result = replace(result, excerpt=excerpt)
    if out is not None:
        write_reports(result, Path(out))
    return result


def audit_original(
    data: str | Path | None = None, out: str | Path | None = None, **options: Any
) -> dict[str, "pd.DataFrame"]:
    """Check the original paper's printed numbers against each other and, given DATA, against its ratings.

    Args:
        data: Ratings with the original's design, as a frozen dataset or a table.
        out: A folder for the tables.
        options: They describe a table, as for `analyze`.

    Returns:
        Tables by name. `published` has each printed `value` by `quantity`, `setting` and `attribute`; `consistency`
        says whether each check `passed`; `recovered_effects` has stricter tests; `gap_parts` splits each gap; and
        with `data`, `comparison` has each number as `printed` and `recomputed`, and whether it `agrees`.

    Examples:
        >>> bool(eh.audit_original()["consistency"]["passed"].all())
        True
    """
    from evenhand.chupilkin import consistency, published, reanalysis
    from evenhand.reporting.computing import compute
    from evenhand.tables.export import write_csv

    numbers = published.published()
    tables = {
        "consistency": consistency.consistency_checks(numbers),
        "recovered_effects": reanalysis.recovered_effects(numbers),
        "gap_parts": reanalysis.gap_parts(numbers),
        "published": published.published_table(),
    }
    if data is not None:
        if Path(data).is_file():
            options["study"] = options.get("study") or published.STUDY_FILE
        spec = data_spec(data, **options)
        tables["comparison"] = published.compare_with_published(
            compute(verified_source(spec), correction=spec.correction)
        )
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_csv(table, Path(out) / f"{name}.csv")
    return tables


def _against_source(document: Path, source: Path, excerpt: bool) -> Audit:
    from evenhand.auditing.copies.comparing import Comparer, compare_figures
    from evenhand.auditing.copies.running import run_source
    from evenhand.auditing.reading.images import figures_of

    text, suffix = read_document(document, math=True), document.suffix.lower()
    rendering = run_source(source, as_word=suffix in (".docx", ".docm"))
    comparer = Comparer(rendering)
    findings = comparer.check(text, excerpt=excerpt)
    found = comparer.expected - sum(finding.status in ("dropped", "absent") for finding in findings)
    shown = figures_of(document) if suffix in (".docx", ".docm", ".html", ".htm") else None
    findings += compare_figures(rendering.figures, shown, excerpt=excerpt)
    return Audit(str(document), None, findings, "source", comparer.expected, found)


def _against_claims(document: Path, claims: Path, data: str | Path, options: dict[str, Any]) -> Audit:
    from evenhand.auditing.recomputing.sheet import check_claims

    text, quantities = read_document(document, math=True), quantities_of(data, **options)
    findings, claimed = check_claims(claims, text, quantities)
    found = claimed - sum(finding.status == "absent" for finding in findings)
    return Audit(str(document), quantities.results.source.sha256, findings, "claims", claimed, found)


def _against_ledger(document: Path, data: Path, source: Path | None, excerpt: bool, options: dict[str, Any]) -> Audit:
    from evenhand.auditing.copies.matching import Matcher

    text, spec = read_document(document), with_controls(data, **options)
    root = project.find_project(document.parent) or project.find_project(data)
    entry = source or (root / project.ENTRY_FILE if root and (root / project.ENTRY_FILE).is_file() else None)
    own = full_source(entry) if entry else ""
    # The engines check the estimator when a paper is made. An audit checks the text, so it goes without them.
    analysed = analyse_with_controls(spec, check=False)
    from evenhand.reporting.composing import compose

    paper, attempts = compose(*analysed, extensions()), []
    report = project.report_source([each.section for each in extensions()])
    for manuscript in [*[own] * uses_ledger(own), *[report] * (not source)]:
        matcher = Matcher(manuscript, paper)
        findings = matcher.check(text)
        found = min(matcher.expected, sum(finding.status in ("matching", "differing") for finding in findings))
        attempts.append(Audit(str(document), paper.dataset_sha256, findings, "ledger", matcher.expected, found))
    best = max(attempts, key=lambda attempt: attempt.found - len(attempt.failures), default=None)
    is_elsewhere = not source and (not root or root not in document.resolve().parents)
    if best and (
        not own
        or uses_ledger(own)
        or best.found > best.expected / 2
        or (is_elsewhere and best.found > len(best.failures))
    ):
        return best
    if project.is_starter(own):
        # The manuscript is still the one that `init` wrote, so evenhand's own copy can be run in its place.
        with tempfile.TemporaryDirectory() as scratch:
            link = {"data": str(data.resolve()), **spec.options}
            project.write_files(Path(scratch), project.starter_files(link))
            result = _against_source(document, Path(scratch) / project.ENTRY_FILE, excerpt)
        return replace(result, dataset_sha256=paper.dataset_sha256)
    raise InputError(f"{document}: {_NEEDS_RUN.format(source=entry)} For another paper, use `evenhand claims`.")
