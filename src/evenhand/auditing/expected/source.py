"""What a source printed when it was run."""

import re
from collections.abc import Iterator

from evenhand.auditing.comparing import Expected
from evenhand.auditing.document import Paragraph
from evenhand.auditing.expected.running import APPARATUS, CITED, Rendering
from evenhand.auditing.expected.units import Unit, marked_units
from evenhand.auditing.reading.html import parse_html, tree_blocks
from evenhand.auditing.tokens import Token

#: Code that prints more words than this prints a passage, and not a name.
_LONGEST_NAME = 4


def source_units(rendering: Rendering) -> list[Unit]:
    def explain(tokens: list[Token], mark: int | None) -> Iterator[Expected | None]:
        line = tokens[0].sentence.line
        mark = CITED if mark is None and isinstance(line, Paragraph) and line.kind == "quote" else mark
        key = "" if mark is None else rendering.expressions[mark]
        is_name = len(tokens) <= _LONGEST_NAME and not any(token.number for token in tokens)
        name = tokens[0].sentence.between(tokens[0].start, tokens[-1].end)
        whole = Expected(key, name, name, kind="word") if is_name and isinstance(line, Paragraph) else None
        for token in tokens:
            if mark is None:
                yield None
            elif mark == APPARATUS or (mark == CITED and not token.is_result):
                yield Expected("", token.text, token.text, kind="label")
            elif number := token.number:
                value = number.value / (100 if number.percent else 1)
                yield Expected(key, value, number.bound + token.text, kind="cited" if mark == CITED else "number")
            elif whole and not key.startswith("the code cell") and not token.is_apparatus:
                yield whole
            elif token.kind == "direction" or re.search(r"\d", token.text):
                yield Expected(key, token.text, token.text, kind="word")
            else:
                yield None

    return marked_units(tree_blocks(parse_html(rendering.page)[0]), explain)


def source_names(rendering: Rendering, units: list[Unit]) -> set[str]:
    """What the results are about: the words that expressions quote, and the labels of computed rows."""
    quoted = {name for code in rendering.expressions for name in re.findall(r"""['"]([^\W\d][\w -]{2,30})['"]""", code)}
    rows = (unit.sentence.text.partition("\t")[0] for unit in units if unit.table and unit.results)
    return quoted | {label for label in rows if re.search(r"[^\W\d]{3}", label)}
