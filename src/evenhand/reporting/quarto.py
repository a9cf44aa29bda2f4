"""Running Quarto."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from evenhand._errors import CheckFailed, InputError, install_command, suggestion

#: Each output's extension, and Quarto's name for its format.
FORMATS = {"html": "html", "pdf": "typst", "docx": "docx", "tex": "latex"}
DEFAULT_FORMATS = ("html", "pdf", "docx")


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


def checked_formats(formats: Sequence[str]) -> list[str]:
    formats = [{"latex": "tex"}.get(name, name) for name in formats]
    for name in formats:
        if name not in FORMATS:
            raise InputError(f"--to: no format {name!r}. {suggestion(name, FORMATS)}")
    return formats


def run(arguments: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None) -> None:
    """Code cells get this Python, unless QUARTO_PYTHON names another."""
    environment = {"QUARTO_PYTHON": sys.executable, **os.environ, "NO_COLOR": "1", **(variables or {})}
    command = [find_quarto(), "render", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CheckFailed(f"Quarto failed:\n{done.stderr.partition('Stack trace')[0][-3000:].strip()}")


def render(project: Path, formats: Sequence[str]) -> list[Path]:
    # Within a project, Quarto renders one format or all of them.
    for choice in [[]] if set(formats) == set(FORMATS) else [["--to", FORMATS[name]] for name in formats]:
        run(choice, project, {"QUARTO_PYTHON": sys.executable})
    return [project / "_output" / f"paper.{name}" for name in formats]
