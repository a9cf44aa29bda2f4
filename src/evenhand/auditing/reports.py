"""An audit as JSON and as a page."""

import json
from dataclasses import asdict
from html import escape
from pathlib import Path

from evenhand.auditing.findings import Audit, Finding, Status

_SECTIONS: dict[Status, str] = {
    "differing": "The document says one thing, and its code, its data or its other numbers give another.",
    "dropped": "The source prints these, and the document no longer has them.",
    "untraced": "These look like results, but no code stands behind them.",
    "truncated": "These fit only if digits were cut off and not rounded. That alone is no failure.",
    "involved": "These are the other numbers of a check that did not hold. The slip may be in any of them.",
    "cited": "These are marked as taken from the literature. Check them against their sources.",
    "absent": "These are not in the document. That is a failure only if most results are missing.",
    "unchecked": "No check applies to these.",
    "matching": "These agree, at the precision printed.",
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
    record = {"ok": audit.ok, "counts": audit.counts, "share_found": audit.share_found, **asdict(audit)}
    (directory / "audit.json").write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
    (directory / "audit.html").write_text(_page(audit), encoding="utf-8")


def summary(audit: Audit) -> str:
    verdict = "Passed" if audit.ok else "Failed"
    if audit.basis == "typed":
        return f"{verdict}: typed results in the source: {len(audit.findings):,}."
    shown = {
        status: count
        for status, count in audit.counts.items()
        if count or audit.basis in ("ledger", "source") or status == "differing"
    }
    counts = ", ".join(f"{count:,} {status}" for status, count in shown.items())
    if audit.basis == "itself":
        reach = (
            f"{audit.found:,} of its {audit.expected:,} numbers were checked, "
            f"and {audit.expected - audit.found:,} could not be."
        )
    else:
        reach = f"It has {audit.found:,} of the {audit.expected:,} results ({audit.share_found or 0:.0%})."
    return " ".join(filter(None, (f"{verdict}: {counts}.", reach, audit.shortfall)))


def headline(finding: Finding) -> str:
    what = f"line {finding.line}: typed result" if finding.line else f"{finding.status}:"
    computed = f", computed {finding.computed}" if finding.computed else ""
    origin = f" [{finding.key}]" if finding.key else ""
    return f"{what} {finding.printed or '(nothing)'}{computed}{origin} {finding.note or ''}".strip()


def _page(audit: Audit) -> str:
    sections = "".join(_section(status, found) for status in _SECTIONS if (found := audit.having(status)))
    name = escape(Path(audit.document).name)
    dataset = f"<p><small>Dataset SHA-256: {audit.dataset_sha256}</small></p>" if audit.dataset_sha256 else ""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>Audit of {name}</title><style>{_STYLE}</style><h1>Audit of {name}</h1>"
        f"<p><strong>{escape(summary(audit))}</strong></p>{dataset}{sections}</html>\n"
    )


def _section(status: Status, findings: list[Finding]) -> str:
    return (
        f"<details{' open' * (status in ('differing', 'dropped', 'untraced', 'truncated'))}>"
        f"<summary>{status.capitalize()} ({len(findings):,})</summary><p>{_SECTIONS[status]}</p>"
        f"<table><tr><th>Printed</th><th>Computed</th><th>Where</th></tr>{''.join(map(_row, findings))}</table>"
        "</details>"
    )


def _row(finding: Finding) -> str:
    line = f"Line {finding.line}: " if finding.line else ""
    value = f" = {finding.value}, from {finding.function}" if finding.function else ""
    about = " · ".join(filter(None, (finding.key and finding.key + value, finding.note)))
    source = f"<br><small>{escape(about)}</small>" if about else ""
    before, printed, after = (
        finding.sentence.partition(finding.printed) if finding.printed else (finding.sentence, "", "")
    )
    is_once = printed and printed not in after
    sentence = f"{escape(before)}<mark>{escape(printed)}</mark>{escape(after)}" if is_once else escape(finding.sentence)
    cells = (
        f"<b>{escape(finding.printed)}</b>",
        escape(finding.computed or ""),
        line + sentence + source,
    )
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"
