"""`cached`, and the helpers that sentences print with."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import evenhand as eh


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVENHAND_NO_CACHE", raising=False)


def in_a_notebook(source):
    names = {"eh": eh, "__name__": "__main__"}
    exec(source, names)
    return names["result"]()


@pytest.mark.parametrize(
    "source",
    [
        "@eh.cached()\ndef result(): return {}",
        "@eh.cached()\ndef result(): return [x * {} for x in (1,)][0]",
        "@eh.cached()\ndef result(x={}): return x",
        "LIMIT = {}\n@eh.cached()\ndef result(): return LIMIT",
        "def helper(): return {}\n@eh.cached()\ndef result(): return helper()",
        "def make(x): return eh.cached()(lambda: x)\nresult = make({})",
        "class A:\n def get(self): return {}\na = A()\n@eh.cached()\ndef result(): return a.get()",
        "@eh.cached()\ndef inner(): return {}\n@eh.cached()\ndef result(): return inner()",
    ],
)
def test_a_changed_constant_is_never_stale(source):
    assert [in_a_notebook(source.format(value)) for value in (1, 2, 1)] == [1, 2, 1]


def test_arguments_that_print_alike_are_told_apart():
    total = eh.cached()(lambda values: float(np.sum(np.asarray(values))))
    first, second = np.zeros(5_000), np.zeros(5_000)
    second[2_500] = 1
    assert [total(each) for each in (first, second, pd.DataFrame(first), pd.DataFrame(second))] == [0, 1, 0, 1]


def test_a_linked_folder_is_followed(tmp_path):
    for folder in ("store", "data"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/linked").symlink_to(tmp_path / "store")
    (tmp_path / "store/back").symlink_to(tmp_path / "data")
    read = eh.cached("data")(lambda: (tmp_path / "data/linked/n.txt").read_text())
    for text in ("1", "2"):
        (tmp_path / "store/n.txt").write_text(text)
        assert read() == text


def test_an_unchanged_call_is_not_made_again_in_another_process():
    script = "import evenhand as eh\nN = {'a', 'b'}\n@eh.cached()\ndef f(x): print('ran', len(N))\nf(1)"
    said = [subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout for _ in range(2)]
    assert said == ["ran 2\n", ""]


def test_a_table_prints_false_zero_and_missing_values():
    table = pd.DataFrame({"a": pd.array([False, None], dtype="boolean"), "b": pd.array([0, None], dtype="Int64")})
    assert eh.markdown_table(table.assign(c=[np.float32(1.5), pd.NaT])).splitlines()[2:] == [
        "| False | 0 | 1.50 |",
        "|  |  |  |",
    ]


def test_require_takes_counts():
    eh.require(2, "Some models fail.")
    for value in (0, np.nan, pd.NA, None, [], [True, 0]):
        with pytest.raises(eh.CheckFailed, match="Some models fail"):
            eh.require(value, "Some models fail.")


def test_a_missing_result_names_its_sentence_and_line(tmp_path):
    from IPython.core.interactiveshell import InteractiveShell

    (tmp_path / "paper.qmd").write_text("# Results\n\nIt rained. The gap was `{python} eh.number(gap)` points. So.\n")
    shell = InteractiveShell(user_ns={"eh": eh, "gap": np.nan}, ipython_dir=str(tmp_path))
    failure = shell.user_expressions({"0": "eh.number(gap)"})["0"]["evalue"]
    assert failure.endswith("paper.qmd, line 3: The gap was `{python} eh.number(gap)` points.")
