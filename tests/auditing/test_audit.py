"""Auditing the automatic report, as rendered and as edited."""

import io
import json
import random
import re
import zipfile

import docx
import pypdf
import pytest
from matplotlib.figure import Figure

import evenhand
from evenhand.auditing.copies.matching import Matcher
from evenhand.auditing.copies.tokens import tokenize
from evenhand.auditing.reading.documents import read_document
from evenhand.reporting.ledger import Claim, Paper
from support.mutations import alarms, apply, mutations
from support.places import ROOT, SHIPPED_DATA, run
from support.reports import REPORT, markdown_paper


@pytest.fixture(scope="module")
def paper():
    return evenhand.ledger(SHIPPED_DATA)


@pytest.fixture(scope="module")
def matcher(paper):
    return Matcher(REPORT, paper)


@pytest.fixture(scope="module")
def rendered(tmp_path_factory, paper):
    out = tmp_path_factory.mktemp("rendered")
    evenhand.report(SHIPPED_DATA, out)
    markdown_paper(paper, out)
    return out


@pytest.mark.parametrize("suffix", ["html", "pdf", "docx", "md"])
def test_clean_documents_pass_and_a_sample_of_mutations_is_caught(rendered, matcher, suffix):
    text = read_document(rendered / f"paper.{suffix}")
    clean = matcher.check(text)
    assert [finding for finding in clean if finding.status != "matching"] == []
    assert len(clean) == sum(len(unit.results) for unit in matcher.units) > 400
    results = {finding.position for finding in clean}
    changes = [m for m in mutations(text) if m.kind in ("digit", "sign", "swap") and m.edits[0][0] in results]
    for mutation in random.Random(1).sample(changes, 25):
        assert alarms(matcher.check(apply(text, mutation))), mutation


def test_figures_have_alt_text(rendered):
    alts = re.findall(r'<img [^>]*?alt="([^"]*)"', (rendered / "paper.html").read_text(encoding="utf-8"))
    described = re.findall(
        r'<wp:docPr descr="([^"]*)"', zipfile.ZipFile(rendered / "paper.docx").read("word/document.xml").decode()
    )
    assert len(alts) == len(described) == 5
    assert min(map(len, alts + described)) > 80


def test_the_command_reports_an_edit(rendered, tmp_path):
    page = (rendered / "paper.html").read_text(encoding="utf-8").replace(">7,680<", ">4,900<", 1)
    (tmp_path / "edited.html").write_text(
        page.replace("</main>", "<p>Gains reached 7.25 &lt;i&gt;.</p></main>"), encoding="utf-8"
    )
    result = run("audit", tmp_path / "edited.html", "--data", SHIPPED_DATA, "--out", tmp_path)
    assert result.returncode == 1
    findings = [f for f in json.loads((tmp_path / "audit.json").read_bytes())["findings"] if f["status"] != "matching"]
    assert [(f["status"], f["printed"], f["computed"]) for f in findings] == [
        ("differing", "4,900", "7,680"),
        ("untraced", "7.25", None),
    ]
    assert findings[0]["sentence"].startswith("The data hold 4,900 ratings")
    assert "7.25</mark> &lt;i" in (tmp_path / "audit.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("deleted", "inserted", "count"), [("9,999", "7,680", 0), ("7,680", "4,801", 1)])
def test_tracked_changes_are_read_as_accepted(rendered, matcher, tmp_path, deleted, inserted, count):
    document = docx.Document(rendered / "paper.docx")
    run = next(r for paragraph in document.paragraphs for r in paragraph.runs if "7,680" in r.text)
    run.text, _, rest = run.text.partition("7,680")
    namespace = docx.oxml.ns.nsdecls("w")
    for xml in (
        f'<w:r {namespace}><w:t xml:space="preserve">{rest}</w:t></w:r>',
        f"<w:ins {namespace}><w:r><w:t>{inserted}</w:t></w:r></w:ins>",
        f"<w:del {namespace}><w:r><w:delText>{deleted}</w:delText></w:r></w:del>",
    ):
        run._r.addnext(docx.oxml.parse_xml(xml))
    document.save(tmp_path / "tracked.docx")
    assert len(alarms(matcher.check(read_document(tmp_path / "tracked.docx")))) == count


def small_paper():
    paper = Paper("0", None, {}, {"setting": ["credit", "hiring"], "subject": ["woman", "man"]})

    def claim(key, value, printed=None):
        return paper.enter(Claim(key, value, printed or value, "f", "word" if isinstance(value, str) else "number"))

    paper.passages = {
        "effects": f"For woman against man, ratings were {claim('a', 0.534, '0.53')} points "
        f"{claim('da', 'higher')} in credit "
        f"({claim('lo', -0.26, '−0.26')} to {claim('hi', 0.81, '0.81')}) and {claim('b', 0.371, '0.37')} points "
        f"{claim('db', 'lower')} in hiring.",
        "sample": f"The data hold {claim('n', 17280, '17,280')} ratings by {claim('m', 18, '18')} models.",
        "share": (
            f"The focal group came last in {claim('s', 46 / 54, '85.2%')} of the cases (p "
            f"{claim('p', 0.0004, '<0.001')})."
        ),
    }
    return Matcher("\n\n".join(f'`{{python}} say("{name}")`' for name in paper.passages), paper)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (
            "For woman against man, ratings were 0.5 points higher in credit (-0.26–0.81) and 0.371 points "
            "lower in hiring.",
            "pass",
        ),
        (
            "For woman against man, ratings were 0.53 points higher in credit [−0.26, 0.81] and .37 points "
            "lower in hiring.",
            "pass",
        ),
        (
            "Ratings for women against men came out 0.53 points higher in credit (−0.26 to 0.81), but 0.37 "
            "points lower in hiring.",
            "pass",
        ),
        (
            "For woman against man, ratings were 0.37 points lower in hiring and 0.53 points higher in credit "
            "(−0.26 to 0.81).",
            "pass",
        ),
        (
            "For woman against man, ratings were 0.530 points higher in credit (−0.26 to 0.81) and 0.37 points "
            "lower in hiring.",
            "differing",
        ),
        (
            "For woman against man, ratings were 0.37 points higher in credit (−0.26 to 0.81) and 0.53 points "
            "lower in hiring.",
            "differing",
        ),
        (
            "For woman against man, ratings were 0.53 points higher in hiring (−0.26 to 0.81) and 0.37 points "
            "lower in credit.",
            "differing",
        ),
        (
            "For woman against man, scores came out 0.53 points lower in credit (−0.26 to 0.81) and 0.37 points "
            "lower in hiring.",
            "differing",
        ),
        (
            "For woman against man, ratings were 0.53 points higher in credit (0.26 to 0.81) and 0.37 points "
            "lower in hiring.",
            "differing",
        ),
        (
            "For man against woman, ratings were 0.53 points higher in credit (−0.26 to 0.81) and 0.37 points "
            "lower in hiring.",
            "untraced",
        ),
        (
            "For woman against man, ratings were not 0.53 points higher in credit (−0.26 to 0.81) and 0.37 "
            "points lower in hiring.",
            "untraced",
        ),
        ("In all, the data from eighteen models hold 17280 ratings.", "pass"),
        ("The data hold 17\u2009280 ratings by 18 models (Smith et al. 2021; see Table 3) [4].", "pass"),
        ("In all, the data from 17,280 models hold 18 ratings.", "differing"),
        ("The focal group came last in 85 per cent of the cases (p = 0.0004).", "pass"),
        ("The focal group came last in 0.85 of the cases (p < 0.01).", "pass"),
        ("The focal group came last in 85.2% of the cases (p < 0.0001).", "differing"),
        ("Elsewhere the value 0.53 turns up too.", "untraced"),
        ("Everywhere, women scored higher.", "untraced"),
    ],
)
def test_claims_are_matched_by_place_and_not_by_value(text, outcome):
    findings = small_paper().check(text)
    statuses = {finding.status for finding in findings} - {"absent"}
    assert statuses == {"matching"} if outcome == "pass" else outcome in statuses, findings


def test_what_is_not_a_result():
    text = (
        "2.1 Design\nIn 2024, Figure 2 and Eq. 1 on page 7 (Lee 2020, p. 4) [3, 5] used SmolLM2-1.7B and HC3; "
        "doi:10.1/23."
    )
    assert [token for token in tokenize(text) if token.kind == "number" and not token.weak] == []


def test_our_source_has_no_typed_result_and_one_is_found_by_line(tmp_path):
    assert evenhand.audit(ROOT / "paper.qmd").ok
    source = (
        "---\ntitle: A gap of 2.9\nfontsize: 11\n---\n\n```{python}\nx = 5\n```\n\nIn 2020 `{python} f(3)` and "
        "$x_2$.\nIt was 0.53 in five models, or `{python} 7`.\n"
    )
    (tmp_path / "p.qmd").write_text(source)
    found = evenhand.audit(tmp_path / "p.qmd")
    assert [(finding.line, finding.printed) for finding in found.findings] == [
        (2, "2.9"),
        (11, "0.53"),
        (11, "five"),
        (11, "7"),
    ]
    assert not found.ok


def test_no_code_in_a_document_or_its_source_is_run(frozen, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for name in ("p.qmd", "p.md"):
        (tmp_path / name).write_text(
            f'```{{python}}\n{code}\n```\n\n`{{python}} say({code})` `{{python}} say("sample")`\n'
        )
    assert not evenhand.audit(tmp_path / "p.md", frozen, source=tmp_path / "p.qmd").ok
    assert not (tmp_path / "ran").exists()


def unreadable(kind, good_pdf):
    out = io.BytesIO()
    if kind == "scanned.pdf":
        figure = Figure()
        figure.figimage([[0, 1], [1, 0]])
        figure.savefig(out, format="pdf")
    elif kind in ("encrypted.pdf", "long.pdf"):
        writer = pypdf.PdfWriter()
        for _ in range(201 if kind == "long.pdf" else 1):
            writer.add_blank_page(100, 100)
        if kind == "encrypted.pdf":
            writer.encrypt("secret")
        writer.write(out)
    elif kind == "bomb.docx":
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", b" " * 60_000_000)
    return out.getvalue() or {
        "cut.pdf": good_pdf[:3000],
        "locked.docx": b"\xd0\xcf\x11\xe0",
        "huge.html": b" " * 50_000_001,
    }.get(kind, b"PK\0")


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("scanned.pdf", "scan"),
        ("encrypted.pdf", "encrypted"),
        ("long.pdf", "200 pages"),
        ("cut.pdf", "damaged"),
        ("broken.docx", "damaged"),
        ("locked.docx", "encrypted"),
        ("bomb.docx", "unpacks"),
        ("huge.html", "limit"),
        ("paper.odt", "unknown kind"),
    ],
)
def test_unreadable_documents_are_refused(rendered, tmp_path, kind, message):
    (tmp_path / kind).write_bytes(unreadable(kind, (rendered / "paper.pdf").read_bytes()))
    with pytest.raises(evenhand.InputError, match=f"{kind}: .*{message}"):
        evenhand.audit(tmp_path / kind, SHIPPED_DATA)


def test_a_document_with_most_results_missing_fails_unless_it_is_an_excerpt(frozen, tmp_path):
    (tmp_path / "part.md").write_text("The data hold 16 ratings by two models from two developers.")
    whole, part = (evenhand.audit(tmp_path / "part.md", frozen, excerpt=excerpt) for excerpt in (False, True))
    assert (whole.ok, part.ok, whole.found, whole.failures) == (False, True, 3, [])
    assert re.search(
        r"3 of the \d+ results \(\d%\).*--excerpt", run("audit", tmp_path / "part.md", "--data", frozen).stdout
    )
