import shutil

import pytest
from hypothesis import settings

import evenhand
from support.places import KEY, SHIPPED_DATA
from support.server import Server
from support.studies import write_study

settings.register_profile("seeded", derandomize=True, max_examples=15, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def test_key():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENROUTER_API_KEY", KEY)
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


@pytest.fixture
def frozen(study, tmp_path):
    with Server() as server:
        evenhand.collect(study, tmp_path / "data", base_url=server.url)
    return tmp_path / "data"


@pytest.fixture
def shipped_copy(tmp_path):
    return shutil.copytree(SHIPPED_DATA, tmp_path / "copy")
