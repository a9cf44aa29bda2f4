"""Results that were typed into a manuscript's source instead of computed."""

import re
from collections.abc import Iterator
from pathlib import Path

from evenhand.auditing.copies.tokens import tokenize
from evenhand.auditing.findings import Finding
from evenhand.reporting.source import source_files

_SHOWN_OPTION = re.compile(r"(?:#\| *)?(?:title|subtitle|abstract|fig-cap|fig-alt|tbl-cap) *:")
_FRONT_MATTER_OR_CELL = re.compile(r"\A---\n.*?\n---$|^```+.*?^```+[ \t]*$", re.M | re.S)
_NOT_PROSE = re.compile(
    r"""
      \[[^\]]*\]\{[^}]*\.cited[^}]*\} | `r[ ][^`]*` | \b9[059][ ]?%(?=[ ](?:\S+[ ])?(?:CI|interval))
    | `\{[a-z]+\}[^`]*` | <!--.*?--> | \{\{<.*?>\}\} | \[-?@[^\]]*\] | @[\w:-]+ | (?<=\])\([^)\s]*\) | ^[ ]*\d+[.)][ ]
    | \{(?:[#.]|[\w-]+=)[^}\n]*\} | \$\$.*?\$\$ | \$(?![\d,.−-]+\$)(?=[^\s\d])[^$\n]*(?<=\S)\$ | \[\^\w+\]
    """,
    re.M | re.S | re.X,
)
# Inline code that only prints a literal is a typed result in disguise.
_LITERAL_CODE = re.compile(r"`\{[a-z]+\}\s+(?=[\"']?[-−]?[\d.,]+%?[\"']?\s*`)")


def typed_results(path: Path) -> Iterator[Finding]:
    for file, source in source_files(path).items():
        prose = _FRONT_MATTER_OR_CELL.sub(_shown_options, source)
        prose = _NOT_PROSE.sub(_blank, _LITERAL_CODE.sub(_blank, prose))
        lines = source.split("\n")
        for token in tokenize(prose):
            if token.kind == "number" and not token.weak:
                line = prose.count("\n", 0, token.start) + 1
                where = "" if file == path.resolve() else f"{file.name}: "
                yield Finding(
                    "untraced", prose[token.start : token.end], where + lines[line - 1].strip()[:400], line=line
                )


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _shown_options(match: re.Match[str]) -> str:
    """Of YAML and code, only titles, abstracts and captions reach the reader."""
    lines, shown = [], False
    for line in match[0].split("\n"):
        shown = bool(_SHOWN_OPTION.match(line)) or (shown and line.startswith((" ", "#|  ")))
        lines.append(line if shown else "")
    return "\n".join(lines)
