"""The manual's commands and examples, run as written. Hosted requests go to a loopback server."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

import evenhand
from evenhand.study.loading import parse_study
from evenhand.study.schema import Analysis, Control, Model, Request, Response, Sampling, Setting, Study, Table
from support.places import ROOT, environment
from support.server import Server
from support.studies import hosted

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# CI runs the make targets itself, and has installed the package.
PRELUDE = """set -e
pip() {{ :; }}
make() {{ command make --dry-run --directory {root} "$@" >/dev/null; }}
evenhand() {{ case $2 in *hosted.toml) set -- "$@" --base-url {url};; esac; {python} -m evenhand "$@"; }}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def example_page(page):
    mark = pytest.mark.local if page.name == "tutorial.md" else pytest.mark.manual
    return pytest.param(page, id=page.name, marks=mark)


def shown_output(page):
    """The lines of each text block that directly follows an example. An ellipsis stands for what was cut."""
    shown = re.findall(r"^```\n\n```text\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [" ".join(part.split()) for part in re.split(r"\n|…", "".join(shown)) if part.strip()]


@pytest.mark.parametrize("page", [example_page(page) for page in PAGES if blocks(page, "sh") or blocks(page, "python")])
def test_examples_run_and_print_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "data/open-models", tmp_path / "data/open-models")
    (tmp_path / "manuscript").symlink_to(ROOT / "manuscript")
    (tmp_path / "collection").mkdir()
    (tmp_path / "collection/hosted.toml").write_text(hosted(repetitions=1), encoding="utf-8")
    variables = environment() | {"QUARTO_PYTHON": sys.executable, "PATH": f"{ROOT}/.venv/bin:{os.environ['PATH']}"}
    printed = ""
    with Server() as server:
        script = PRELUDE.format(root=ROOT, url=server.url, python=sys.executable) + "".join(blocks(page, "sh"))
        for program in (["sh", "-c", script], *([sys.executable, "-c", code] for code in blocks(page, "python"))):
            result = subprocess.run(program, cwd=tmp_path, env=variables, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout[-1500:] + result.stderr[-1500:]
            printed += " ".join(f"{result.stdout} {result.stderr}".split())
    assert not [line for line in shown_output(page) if line not in printed], printed[-3000:]


def test_the_study_reference_is_valid_and_complete():
    page = ROOT / "docs/study-file.md"
    assert parse_study(*blocks(page, "toml")).pooled_attributes == ["gender"]
    keys = {
        field.alias or key
        for section in (Study, Model, Request, Control, Response, Sampling, Setting, Table, Analysis)
        for key, field in section.model_fields.items()
    }
    assert not [key for key in keys if not re.search(rf"[`\[]{key}[`\].]", page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]+)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_site_lists_every_page_and_public_name():
    text = (ROOT / "docs/_quarto.yml").read_text(encoding="utf-8")
    sections = yaml.safe_load(text)["quartodoc"]["sections"]
    assert sorted(name for section in sections for name in section["contents"]) == sorted(evenhand.__all__)
    assert not [page.name for page in PAGES[1:] if page.name not in text]


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
