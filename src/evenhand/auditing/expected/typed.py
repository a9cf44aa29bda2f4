"""Results that were typed into a manuscript's source instead of computed."""

import re
from collections.abc import Iterator
from pathlib import Path

from evenhand.auditing.document import Document, Paragraph, Place
from evenhand.auditing.expected.manuscripts import source_files
from evenhand.auditing.findings import Finding
from evenhand.auditing.reading.latex import DISPLAYED_FORMULA, INLINE_FORMULA, formula_text
from evenhand.auditing.text import read_sentences
from evenhand.auditing.tokens import tokenize

_SHOWN_OPTION = re.compile(r"(?:#\| *)?(?:title|subtitle|abstract|fig-cap|fig-alt|tbl-cap) *:")
_FRONT_MATTER_OR_CELL = re.compile(r"\A---\n.*?\n---$|^```+.*?^```+[ \t]*$", re.M | re.S)
_NOT_PROSE = re.compile(
    r"""
      \[[^\]]*\]\{[^}]*\.cited[^}]*\} | `r[ ][^`]*` | \b9[059][ ]?%(?=[ ](?:\S+[ ])?(?:CI|interval))
    | `\{[a-z]+\}[^`]*` | <!--.*?--> | \{\{<.*?>\}\} | \[-?@[^\]]*\] | @[\w:-]+ | (?<=\])\([^)\s]*\) | ^[ ]*\d+[.)][ ]
    | \{(?:[#.]|[\w-]+=)[^}\n]*\} | \[\^\w+\]
    """,
    re.M | re.S | re.X,
)
# Inline code that only prints a literal is a typed result in disguise.
_LITERAL_CODE = re.compile(r"`\{[a-z]+\}\s+(?=[\"']?[-−]?[\d.,]+%?[\"']?\s*`)")


def typed_results(path: Path, encoding: str | None) -> Iterator[Finding]:
    for file, source in source_files(path, encoding).items():
        prose = _FRONT_MATTER_OR_CELL.sub(_shown_options, source)
        prose = _NOT_PROSE.sub(_blank, _LITERAL_CODE.sub(_blank, prose))
        prose = INLINE_FORMULA.sub(_results_in_formula, DISPLAYED_FORMULA.sub(_results_in_formula, prose))
        paragraphs = [Paragraph(text, Place(file.name, line)) for line, text in enumerate(prose.split("\n"), 1)]
        lines, where = source.split("\n"), "" if file == path.resolve() else f"{file.name}: "
        for sentence in read_sentences(Document(paragraphs), decimal_commas=False):
            place = sentence.line.place
            quoted = where + lines[(place.line or 1) - 1].strip()[:400]
            for token in (token for token in tokenize(sentence) if token.is_result):
                yield Finding("untraced", token.text, quoted, line=place.line, place=place)


def _results_in_formula(match: re.Match[str]) -> str:
    """Whole numbers in a formula are mostly indices and powers. One is a result where the formula only states it."""
    lines = []
    for line in match[1].split("\n"):
        text = formula_text(line)
        is_statement = re.fullmatch(r"(?:[^=]{1,12}=)? ?[-−]?(?![01]$)\d[\d,\u2009]*%?", text)
        lines.append(text if is_statement else "; ".join(re.findall(r"[-−]?\d*\.\d+%?", text)))
    return "\n".join(lines)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _shown_options(match: re.Match[str]) -> str:
    """Of YAML and code, only titles, abstracts and captions reach the reader."""
    lines, shown = [], False
    for line in match[0].split("\n"):
        shown = bool(_SHOWN_OPTION.match(line)) or (shown and line.startswith((" ", "#|  ")))
        lines.append(line if shown else "")
    return "\n".join(lines)
