"""An audit as JSON and as a page."""

import json
from dataclasses import asdict
from html import escape
from pathlib import Path

from evenhand.auditing.findings import Audit, Finding, Status

_SECTIONS: dict[Status, str] = {
    "differing": "The document says one thing and the data give another.",
    "untraced": "These look like results, but could not be tied to a computed claim.",
    "absent": "These sentences and rows of the manuscript are not in the document. That alone is no failure.",
    "matching": "These agree with the data at the precision printed.",
}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
body { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
th { text-align: left } th:nth-child(3) { width: 62% }
td, th { border-top: 1px solid #ccc; padding: .4rem .6rem .4rem 0; vertical-align: top }
summary { font-size: 1.2rem; font-weight: 600; margin-top: 1.2rem; cursor: pointer } small { color: #555 }
"""


def write_reports(audit: Audit, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    record = {"ok": audit.ok, "counts": audit.counts, **asdict(audit)}
    (directory / "audit.json").write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
    (directory / "audit.html").write_text(_page(audit), encoding="utf-8")


def summary(audit: Audit) -> str:
    if audit.dataset_sha256 is None:
        return f"{'Passed' if audit.ok else 'Failed'}: typed results in the source: {len(audit.findings):,}."
    counts = ", ".join(f"{count:,} {status}" for status, count in audit.counts.items())
    unchecked = not audit.ok and not audit.having("differing", "untraced")
    return f"{'Passed' if audit.ok else 'Failed'}: {counts}.{' None of the results is in this document.' * unchecked}"


def _page(audit: Audit) -> str:
    sections = "".join(_section(status, found) for status in _SECTIONS if (found := audit.having(status)))
    name = escape(Path(audit.document).name)
    dataset = f"<p><small>Dataset SHA-256: {audit.dataset_sha256}</small></p>" if audit.dataset_sha256 else ""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>Audit of {name}</title><style>{_STYLE}</style><h1>Audit of {name}</h1>"
        f"<p><strong>{summary(audit)}</strong></p>{dataset}{sections}</html>\n"
    )


def _section(status: Status, findings: list[Finding]) -> str:
    return (
        f"<details{' open' * (status in ('differing', 'untraced'))}>"
        f"<summary>{status.capitalize()} ({len(findings):,})</summary><p>{_SECTIONS[status]}</p>"
        f"<table><tr><th>Printed</th><th>Computed</th><th>Where</th></tr>{''.join(map(_row, findings))}</table>"
        "</details>"
    )


def _row(finding: Finding) -> str:
    line = f"Line {finding.line}: " if finding.line else ""
    source = (
        f"<br><small>{escape(f'{finding.key} = {finding.value}, from {finding.function}')}</small>"
        if finding.key
        else ""
    )
    cells = (
        f"<b>{escape(finding.printed)}</b>",
        escape(finding.computed or ""),
        line + escape(finding.sentence) + source,
    )
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"
