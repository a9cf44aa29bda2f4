"""The shipped manuscript, as a referee reads it."""

import re

import pytest

from support.places import ROOT


@pytest.mark.parametrize("kind", ["tbl", "fig"])
def test_tables_and_figures_are_first_cited_in_their_order(kind):
    source = (ROOT / "manuscript/paper.qmd").read_text(encoding="utf-8")
    cited = dict.fromkeys(re.findall(rf"@({kind}-[a-z]+)", source))
    assert list(cited) == re.findall(rf"label: ({kind}-[a-z]+)", source)
