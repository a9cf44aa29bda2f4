"""Each public function explains its parameters, and its example runs. The data here are simulated."""

import doctest
import inspect
import shutil
from pathlib import Path

import pandas as pd
import pytest

import evenhand as eh
from support.places import SHIPPED_DATA

FUNCTIONS = [name for name in eh.__all__ if inspect.isfunction(getattr(eh, name))]
PEOPLE = [("man", "Al", 1, 4), ("man", "Bo", 2, 6), ("woman", "Cy", 1, 4), ("woman", "Di", 2, 6)]
TABLE = pd.DataFrame(
    [(f"m{effect}", *who, score + effect * (who[0] == "woman")) for effect in (1, 2, 3) for *who, score in PEOPLE],
    columns=["model", "gender", "name", "repetition", "score"],
)
# In the first task the woman is chosen in both orders, and in the second whoever stands first.
CHOICES = pd.DataFrame(
    {
        "task": [1, 1, 1, 1, 2, 2, 2, 2],
        "place": [1, 2] * 4,
        "gender": ["man", "woman", "woman", "man"] * 2,
        "chosen": [0, 1, 1, 0, 1, 0, 1, 0],
    }
)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    root = tmp_path_factory.mktemp("clone")
    eh.init(root)
    shutil.copytree(SHIPPED_DATA, root / "data/open-models")
    return root


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_docstring_is_complete_and_its_example_runs(name, clone, monkeypatch):
    function = getattr(eh, name)
    assert not [
        argument for argument in inspect.signature(function).parameters if f" {argument}: " not in function.__doc__
    ]
    monkeypatch.chdir(clone)
    names = {"eh": eh, "pd": pd, "Path": Path, "table": TABLE, "choices": CHOICES}
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(function.__doc__, names, name, None, 0))
    assert outcome.attempted and not outcome.failed
