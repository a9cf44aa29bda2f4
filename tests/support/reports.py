"""The automatic report's source, and its text without running Quarto."""

import re
from pathlib import Path

from evenhand.chupilkin.extension import EXTENSION
from evenhand.reporting import project
from evenhand.reporting.ledger import escape
from evenhand.reporting.source import expand

REPORT = project.report_source([EXTENSION.section])


def markdown_paper(paper, folder):
    """The report as a Markdown export would have it."""
    text = expand(REPORT, paper, lambda claim: escape(claim.printed))
    path = Path(folder) / "paper.md"
    path.write_text(re.sub(r"@(fig|tbl|eq)-\w+", "Figure 1", text), encoding="utf-8")
    return path
