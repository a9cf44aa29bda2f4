"""init, report, audit, audit-original and bundle."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import evenhand
from evenhand.cli.analysing import Data
from evenhand.cli.table_options import with_table_options
from evenhand.cli.terminal import show, show_frame, tell
from evenhand._errors import InputError

_MOST_FINDINGS_SHOWN = 30

DataOption = Annotated[Path | None, typer.Option("--data", metavar="DATA", help="A frozen directory or a table.")]


def init(directory: Annotated[Path, typer.Argument(metavar="DIR", help="The new project's directory.")]) -> None:
    """Make a project with a study file and a manuscript."""
    from evenhand.reporting.quarto import find_quarto

    show(f"Made {evenhand.init(directory)}. Edit it, then run:\n\n  cd {shlex.quote(str(directory))}")
    show("  evenhand plan study.toml\n  evenhand collect study.toml --out data\n  quarto render")
    try:
        find_quarto()
    except InputError as missing:
        tell(f"\n{missing}")


@with_table_options
def report(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the documents go.")],
    to: Annotated[str, typer.Option(metavar="FORMATS", help="Any of html, pdf and docx.")] = "html,pdf,docx",
    **options: Any,
) -> None:
    """Render the manuscript for any DATA."""
    tell("Computing and rendering…")
    for document in evenhand.report(data, out, formats=to.split(","), **options):
        show(str(document))


@with_table_options
def audit(
    document: Annotated[Path, typer.Argument(metavar="DOCUMENT", help="HTML, Word, PDF, Markdown or .qmd.")],
    data: DataOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the reports. [default: DOCUMENT-audit]")] = None,
    source: Annotated[Path | None, typer.Option(metavar="QMD", help="The manuscript that it came from.")] = None,
    **options: Any,
) -> None:
    """Check a document's numbers against the code's."""
    from evenhand.auditing.reports import summary

    out = out or document.with_name(f"{document.name}-audit")
    result = evenhand.audit(document, data, out, source=source, **options)
    for finding in result.having("differing", "untraced")[:_MOST_FINDINGS_SHOWN]:
        what = f"line {finding.line}: typed result" if finding.line else f"{finding.status}:"
        computed = f", computed {finding.computed}" if finding.computed else ""
        show(f"{what} {finding.printed or '(nothing)'}{computed}\n    {finding.sentence}")
    show(f"{summary(result)} See {out / 'audit.html'}")
    raise typer.Exit(0 if result.ok else 1)


@with_table_options
def audit_original(
    data: DataOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the tables here.")] = None,
    **options: Any,
) -> None:
    """Check the original paper's printed numbers, against each other or against DATA."""
    tables = evenhand.audit_original(data, out, **options)
    show_frame(tables["recovered_effects"].drop(columns=["df", "p_bh", "excludes_zero_as_printed"]))
    show()
    show_frame(tables["gap_parts"])
    failed = False
    for name, column, claim in (
        ("consistency", "passed", "checks pass"),
        ("comparison", "agrees", "printed numbers agree with the data"),
    ):
        if (table := tables.get(name)) is not None:
            show(f"\n{table[column].sum()} of {len(table)} {claim}.")
            if not table[column].all():
                failed = True
                show_frame(table[~table[column]].drop(columns=column))
    raise typer.Exit(1 if failed else 0)


def bundle(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A frozen dataset.")],
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive to write.")],
    controls: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: DIR-controls]")] = None,
) -> None:
    """Write a replication package."""
    show(str(evenhand.bundle(directory, out, controls=controls)))
