"""Tables as people save them."""

import io

import pandas as pd
import pytest

import evenhand as eh
from support.panels import paper_panel
from support.places import HOSTED_STUDY, run

CLEAN = "rater,plan,score\na,None,1.5\na,NA,2.5\na,01,4\na,café,1\nb,None,2.5\nb,NA,4.5\nb,01,7\nb,café,2\n"
#: Means of 3.5, 5.5 and 1.5 against 2.
EFFECTS = {"NA": 1.5, "01": 3.5, "café": -0.5}
COLUMNS = {"outcome": "score", "attributes": ["plan"], "reference": {"plan": "None"}, "cluster": "rater"}

pytestmark = pytest.mark.filterwarnings("ignore:.*was read as")


def analyse(path, **changes):
    return eh.analyze(path, crosscheck=False, **COLUMNS | changes)


def effects(path, **changes):
    return pytest.approx(dict(analyse(path, **changes)["amce"][["level", "estimate"]].to_numpy()))


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
        f"Scores, by plan\n\n{CLEAN}\n,,\n\n".encode(),
        CLEAN.replace("\n", ",,\n").encode(),
        CLEAN.replace(",", " , ").replace("rater , plan , score", "Rater , PLAN , Score").encode(),
        CLEAN.replace("b,None", "rater,plan,score\nB,none").encode(),
    ],
)
def test_text_files_read_like_the_clean_one(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    assert effects(tmp_path / "t.csv") == EFFECTS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_with_no_mark_asks_for_its_encoding(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(eh.InputError, match="--encoding"):
        analyse(tmp_path / "t.csv")
    assert effects(tmp_path / "t.csv", encoding=encoding) == EFFECTS


def test_a_stated_encoding_is_used_or_refused(tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode("mac-roman"))
    assert effects(tmp_path / "t.csv", encoding="mac-roman") == EFFECTS
    with pytest.raises(eh.InputError, match="not text in utf-8"):
        analyse(tmp_path / "t.csv", encoding="utf-8")
    with pytest.raises(eh.InputError, match="no encoding 'roman'"):
        analyse(tmp_path / "t.csv", encoding="roman")


def test_excel_parquet_and_stata(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.astype({"plan": "category"}).to_stata(tmp_path / "t.dta", write_index=False, version=118)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["notes"]}).to_excel(book, sheet_name="Cover")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
    for name in ("t.parquet", "t.dta", "t.xlsx"):
        assert effects(tmp_path / name) == EFFECTS


def test_labels_that_look_alike_are_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN.replace("b,01", "b.,01"), encoding="utf-8")
    assert "In rater, these labels look alike and were kept apart: 'b' and 'b.'." in analyse(tmp_path / "t.csv").notes


def test_dropped_rows_are_counted(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN + "a,None,NA\na,None,\nb,,3\n", encoding="utf-8")
    assert analyse(tmp_path / "t.csv").notes[1:3] == [
        "Dropped 2 of 11 rows with no score.",
        "Dropped 1 of 11 rows with no plan.",
    ]


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        (CLEAN, {"outcome": "scroe"}, "no column 'scroe'. Did you mean 'score'"),
        (CLEAN, {"reference": {"plan": "Nonne"}}, "Did you mean 'None'"),
        (CLEAN.replace("4.5", "high"), {}, "row 7: score is 'high'"),
        (CLEAN.replace("4.5", '"4,5"'), {}, "row 7: .*another decimal mark"),
        (CLEAN.replace("4.5", "4,5"), {}, "row 7 has more fields"),
        ("rater;plan;score\na;None;1,234\nb;x;2\n", {}, "row 2: .*--decimal"),
        (
            CLEAN.replace("rater,", "score,rater,").replace("\na", "\n1,a").replace("\nb", "\n1,b"),
            {},
            "rename all but one",
        ),
        ("", {}, "empty"),
        ("rater,plan,score\n", {}, "no rows|No row"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, changes, message):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(eh.InputError, match=f"t.csv: .*({message})"):
        analyse(tmp_path / "t.csv", **changes)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.dta"])
def test_damaged_files_get_one_message(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04\0\0broken")
    result = run("analyze", tmp_path / name, "--outcome", "y", "--attributes", "a", "--out", tmp_path / "out")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith(f"Error: {tmp_path / name}: ")
    assert "Traceback" not in result.stderr


def test_the_authors_table_may_hold_wordings_and_lack_developers(tmp_path):
    table = paper_panel(models=3, repetitions=2).drop(columns="developer")
    table.to_csv(tmp_path / "labels.csv", index=False)
    table.replace({"no degree": "less than an undergraduate degree"}).to_csv(tmp_path / "wordings.csv", index=False)
    labels, wordings = (
        eh.analyze(tmp_path / f"{name}.csv", study=HOSTED_STUDY, crosscheck=False) for name in ("labels", "wordings")
    )
    assert wordings["amce"].equals(labels["amce"])
    table.replace({"Black": "Blak"}).to_csv(tmp_path / "typo.csv", index=False)
    with pytest.raises(eh.InputError, match=r"unknown level 'Blak'. Did you mean 'Black'"):
        eh.analyze(tmp_path / "typo.csv", study=HOSTED_STUDY)


def test_analyze_writes_the_documented_files(frozen, tmp_path):
    eh.analyze(frozen, tmp_path / "out")
    effect = "setting,attribute,level,reference,estimate,std_error,conf_low,conf_high,p_value"
    headers = {"amce": effect, "model_effects": f"{effect},model", "group_means": "setting,gender,race,mean,n"}
    for name, header in headers.items():
        assert (tmp_path / f"out/{name}.csv").read_text().startswith(header)
    assert {"crosscheck.csv", "effects.png", "groups.pdf", "signs.png"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }
