"""The words follow the data. All ratings made here are simulated."""

import csv
import re
import shutil
import subprocess
import zipfile

import pytest

import evenhand
from evenhand.auditing.reading.documents import read_document
from evenhand.reporting import quarto
from evenhand.reporting.source import expand
from support.panels import paper_panel
from support.places import FORMAT_1, HOSTED_STUDY, KEY, ROOT
from support.reports import REPORT, markdown_paper
from support.server import Server
from support.studies import SMALL, write_study

FOCAL, COMPARISON = "man / White / no degree", "woman / Black / degree"


def save_panel(folder, effects, **options):
    paper_panel(effects, **{"models": 8, "repetitions": 3, "awkward": False} | options).to_csv(
        folder / "t.csv", index=False
    )
    return folder / "t.csv"


def text_for(data, source=None, **options):
    return expand(source or REPORT, evenhand.ledger(data, **options))


def test_effects_like_the_originals(tmp_path):
    text = text_for(save_panel(tmp_path, (3, 3, 0, 0, 3)), study=HOSTED_STUDY)
    assert f"({FOCAL}) had the single lowest mean rating in all three settings" in text
    assert re.search(
        r"For Black against White \(race\), ratings were (\S+ points higher in \w+ \(.*?\)\W+(and )?){3}The "
        r"interval excludes zero in all three",
        text,
    )
    assert "That study had 18 hosted models" in text
    assert "small, open" not in text


def test_reversed_effects_render_reversed(tmp_path):
    (document,) = evenhand.report(
        save_panel(tmp_path, (-3, -3, 0, 0, -3)), tmp_path, formats=["html"], study=HOSTED_STUDY
    )
    text = read_document(document).text
    assert "had the single lowest mean rating in no setting" in text
    assert f"The lowest mean in hiring went to {COMPARISON}" in text
    race = re.search(r"For Black against White.*", text)[0]
    assert (race.count("lower"), race.count("higher"), race.count("−")) == (3, 0, 0)


def test_a_tiny_effect_gets_the_digits_that_show_it(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\na,0\na,50\nb,0\nb,49.996\n")
    assert "0.002 points lower" in text_for(tmp_path / "t.csv", outcome="y", attributes=["x"])


def test_no_effects_render_as_none(tmp_path):
    table = paper_panel(models=4, repetitions=2)
    table.assign(score=60 + table["repetition"]).to_csv(tmp_path / "t.csv", index=False)
    document = markdown_paper(evenhand.ledger(tmp_path / "t.csv", study=HOSTED_STUDY), tmp_path)
    text = read_document(document).text
    assert "The main effects add up to the whole gap." in text
    assert "(0.00 to 0.00)" not in text
    assert "The groups all had the same mean in credit" in text
    assert "No pooled effect differs from zero" in text
    assert not re.search(r"points (higher|lower)|\bnan\b", text)
    assert evenhand.audit(document, tmp_path / "t.csv", study=HOSTED_STUDY).ok


@pytest.mark.renders
def test_a_changed_score_fails_the_render_despite_the_cache(frozen, tmp_path):
    root = tmp_path / "project"
    evenhand.init(root)
    shutil.copytree(frozen, root / "data")
    render = [quarto.find_quarto(), "render", "--to", "docx"]
    assert subprocess.run(render, cwd=root, capture_output=True).returncode == 0
    ratings = root / "data/ratings.csv"
    ratings.write_text(re.sub(r",\d+,(\w{64})", r",3,\1", ratings.read_text(), count=1))
    failed = subprocess.run(render, cwd=root, capture_output=True, text=True)
    assert failed.returncode != 0
    assert "ratings.csv, line 2" in failed.stderr


def test_a_study_of_ones_own_carries_none_of_the_replication(tmp_path):
    study = evenhand.init(tmp_path)
    text = (
        study.read_text(encoding="utf-8")
        .replace('backend = "local"', 'backend = "openai"')
        .replace("seed = 1", "simulated = true")
    )
    # Switch on the commented variant and controls.
    study.write_text(re.sub(r"(?m)^# (?=\[variants|\[controls|append|kind|expect|replace)", "", text), encoding="utf-8")
    with Server(scale=(1, 7)) as server:
        evenhand.collect(study, tmp_path / "data", base_url=server.url)
    source = (tmp_path / "manuscript/paper.qmd").read_text(encoding="utf-8")
    assert not re.search("Chupilkin|replication\"|original's", source)
    shown = text_for(tmp_path / "data")
    assert not re.search(r"Chupilkin|focal|Model by model|the 1 |\bnan\b| 100\b", shown)
    for phrase in (
        "are simulated",
        "30 ratings by one model",
        "from 1 to 7",
        "HC3",
        "The model passed the positive control",
        "James",
    ):
        assert phrase in shown
    assert evenhand.audit(tmp_path / "paper.qmd").ok
    with pytest.raises(evenhand.InputError, match="already exists"):
        evenhand.init(tmp_path)


@pytest.mark.renders
def test_labels_stay_text_in_every_output(tmp_path):
    labels = ["=1+1", "<script>alert(1)</script>", '*é* `x` "q" $a$ | @b', "{{< env OPENROUTER_API_KEY >}} #emph[z] \\"]
    levels = ", ".join(f"'{label}'" for label in labels)
    edits = {
        '["White", "Black"]': f"[{levels}]",
        "A small study": "<b>T</b> {{< env OPENROUTER_API_KEY >}}",
        "acme/one": "@acme_1_",
    }
    with Server() as server:
        evenhand.collect(write_study(tmp_path, SMALL, edits=edits), tmp_path / "data", base_url=server.url)
    results = evenhand.analyze(tmp_path / "data", tmp_path / "out", crosscheck=False)
    assert results["marginal_means"]["level"].tolist()[2:] == labels
    for path in (tmp_path / "data/ratings.csv", *(tmp_path / "out").glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]
    for document in evenhand.report(tmp_path / "data", tmp_path):
        text = "".join(read_document(document).text.split())
        assert not [label for label in [*labels, "<b>T</b>"] if label.replace(" ", "") not in text], document
        content = (
            zipfile.ZipFile(document).read("word/document.xml") if document.suffix == ".docx" else document.read_bytes()
        )
        assert KEY not in text + content.decode(errors="ignore")
        assert b"<script>alert" not in content
        assert evenhand.audit(document, tmp_path / "data").ok, document


def test_a_passage_that_the_data_lack_is_refused(frozen):
    paper = evenhand.ledger(frozen)
    with pytest.raises(evenhand.InputError, match="Did you mean 'sample'"):
        expand('`{python} say("sampel")`', paper)
    assert expand('`{python} say("design/ratings")`', paper) == "16"


def test_missing_quarto_names_the_command(frozen, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with pytest.raises(evenhand.InputError, match=r"pip install .*quarto-cli"):
        evenhand.report(frozen, tmp_path)


def test_the_report_takes_a_correction_and_subgroups(tmp_path):
    options = {"study": HOSTED_STUDY, "correction": "cr2", "by": "age"}
    paper, ratings = (
        evenhand.ledger(save_panel(tmp_path, (3, 3, 0, 0, 3)), **options),
        evenhand.read_table(tmp_path / "t.csv"),
    )
    rows = ratings.query("setting == 'credit'").astype({"score": float})
    effects = rows.groupby(["model", "gender"])["score"].mean().unstack().eval("woman - man")
    # In a balanced design CR2 is the t interval over models; t with 7 degrees of freedom is 2.364624.
    assert paper.claims["amce/credit/gender/woman/conf_high"].value == pytest.approx(
        effects.mean() + 2.364624 * effects.sem()
    )
    assert "Against the subgroup" in expand(REPORT, paper)


def test_controls_of_another_study_are_left_out_or_refused(frozen, tmp_path):
    other = shutil.copytree(FORMAT_1, tmp_path / "data-controls")
    with pytest.warns(evenhand.DataWarning, match="does not belong .* its scale differs"):
        assert not evenhand.ledger(frozen).conditions["edits"]
    with pytest.raises(evenhand.InputError, match="does not belong"):
        evenhand.ledger(frozen, controls=other)


@pytest.mark.renders
def test_a_project_of_the_first_release_renders_and_audits(tmp_path):
    root = shutil.copytree(ROOT / "tests/fixtures/project-0.1", tmp_path / "project")
    shutil.copytree(FORMAT_1, root / "data")
    quarto.render(root, ["html"])
    audit = evenhand.audit(root / "_output/paper.html", root / "data")
    assert (audit.failures, audit.share_found) == ([], 1)
    assert "Each number below is computed from the data" in read_document(root / "_output/paper.html").text
