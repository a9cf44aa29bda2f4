"""Running Quarto."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from evenhand._errors import CheckFailed, InputError, install_command, suggestion

#: Each output's extension, and Quarto's name for its format.
FORMATS = {"html": "html", "pdf": "typst", "docx": "docx"}


def find_quarto() -> str:
    found = shutil.which("quarto", path=Path(sys.executable).parent) or shutil.which("quarto")
    if found is None:
        raise InputError(
            f"Quarto is not on the PATH. Run: {install_command('quarto')}\n"
            "or, in a conda environment: conda install -c conda-forge quarto"
        )
    return found


def is_rendering_html() -> bool:
    """For code that Quarto is running. Before 1.8 it does not say, and the page then goes without provenance."""
    info = os.environ.get("QUARTO_EXECUTE_INFO")
    return bool(info and json.loads(Path(info).read_bytes())["format"]["pandoc"].get("to") == "html")


def check_formats(formats: Sequence[str]) -> None:
    for name in formats:
        if name not in FORMATS:
            raise InputError(f"--to: no format {name!r}. {suggestion(name, FORMATS)}")


def render(project: Path, formats: Sequence[str]) -> list[Path]:
    environment = os.environ | {"QUARTO_PYTHON": sys.executable, "NO_COLOR": "1"}
    for choice in [[]] if set(formats) == set(FORMATS) else [["--to", FORMATS[name]] for name in formats]:
        command = [find_quarto(), "render", *choice]
        run = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, errors="replace")
        if run.returncode:
            raise CheckFailed(f"Quarto failed:\n{run.stderr.partition('Stack trace')[0][-3000:].strip()}")
    return [project / "_output" / f"paper.{name}" for name in formats]
