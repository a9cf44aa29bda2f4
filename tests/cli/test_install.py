"""Installed outside the checkout, a new user gets from `init` to an audited paper."""

import subprocess
import sys

import pytest

from support.places import ROOT, environment
from support.server import Server

pytestmark = pytest.mark.install


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_plan_collect_render_audit(tmp_path, origin):
    tools, project = tmp_path / "venv/bin", tmp_path / "my audit"

    def call(*arguments, cwd=tmp_path):
        variables = environment() | {"QUARTO_PYTHON": str(tools / "python")}
        result = subprocess.run(arguments, cwd=cwd, env=variables, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    target = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", target)
        (target,) = tmp_path.glob("evenhand-*.whl")
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    call(tools / "python", "-m", "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", target)
    call(tools / "evenhand", "init", project)
    study = project / "study.toml"
    with Server(scale=(1, 7)) as server:
        backend = f'backend = "openai"\nbase_url = "{server.url}"'
        study.write_text(
            study.read_text().replace('backend = "local"', backend).replace("seed = 1", "simulated = true")
        )
        assert "30 calls" in call(tools / "evenhand", "plan", "study.toml", cwd=project)
        call(tools / "evenhand", "collect", "study.toml", "--out", "data", cwd=project)
    call("quarto", "render", cwd=project)
    for suffix in ("html", "pdf", "docx"):
        assert "Passed" in call(tools / "evenhand", "audit", f"_output/paper.{suffix}", "--data", "data", cwd=project)
