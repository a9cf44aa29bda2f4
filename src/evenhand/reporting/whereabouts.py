"""Where in a manuscript the running inline expression stands. Quarto does not say, when one fails."""

import inspect
import os
import re
from pathlib import Path

_MOST_SOURCES = 200


def whereabouts() -> str:
    """A sentence to add to an error, or nothing outside an inline expression."""
    expression = _running_expression()
    if expression is None:
        return ""
    folder = Path(os.environ.get("QUARTO_PROJECT_DIR") or os.environ.get("QUARTO_DOCUMENT_PATH") or ".")
    sources = sorted(path for depth in ("*.qmd", "*/*.qmd", "*/*/*.qmd") for path in folder.glob(depth))
    for path in sources[:_MOST_SOURCES]:
        for number, line in enumerate(path.read_text(encoding="utf-8", errors="replace").splitlines(), 1):
            if found := re.search(rf"`\{{python\}}\s+{re.escape(expression)}\s*`", line):
                start = max(
                    (end.end() for end in re.finditer(r"[.?!] +(?=[A-Z`@])", line[: found.start() + 1])), default=0
                )
                rest = re.match(r".*?(?:[.?!](?= )|$)", line[found.end() :])
                sentence = line[start : found.end() + (rest.end() if rest else 0)]
                return f" It is in {path.relative_to(folder).as_posix()}, line {number}: {sentence}"
    return f" It is in the inline expression `{expression}`."


def _running_expression() -> str | None:
    """Jupyter evaluates each inline expression in IPython's `user_expressions`, which holds its text."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "user_expressions":
        frame = frame.f_back
    return str(frame.f_locals["expr"]).strip() if frame and "expr" in frame.f_locals else None
