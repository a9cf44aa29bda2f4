"""Changing the numbers of a document's text, to see whether an audit notices at that very place.

The numbers are found here, with no help from the auditor.
"""

import re
from typing import NamedTuple

from evenhand.auditing.document import Cell, Document, Paragraph, Row, Table

NUMBER = re.compile(r"(?<![\w.,/:–-])[−-]?\d+(?:,\d{3})*(?:\.\d+)?(?![\w/]|[.,-]\d|-\w)")
#: Labels, years, confidence levels and headings' numbers, which a journal may change and no code printed.
APPARATUS = re.compile(
    r"(?:Figure|Table|Section|Equation|Appendix)s?\s[A-Z]?[\d.]+|\b(?:19|20)\d\d\b|95%|^[\d.]+\s(?=[A-Z])|"
    r"^References\s*$.*?(?=^Appendi|\Z)",
    re.M | re.S,
)


class Mutation(NamedTuple):
    kind: str
    #: Each as (position, old, new).
    edits: list


def mutations(document):
    """Displayed formulae are left alone: their whole numbers are notation, as in i = 1."""
    text = "\n".join(" " * len(line.text) if _is_formula(line) else line.text for line in document.lines)
    hidden = APPARATUS.sub(lambda match: " " * len(match[0]), text)
    numbers = [(match.start(), match[0]) for match in NUMBER.finditer(hidden)]
    for index, (at, old) in enumerate(numbers):
        yield Mutation("digit", [(at, old, old[:-1] + str((int(old[-1]) + 2) % 10))])
        if value(old):
            yield Mutation("sign", [(at, old, old[1:] if old[0] in "−-" else "−" + old)])
        later = (
            n for n in numbers[index + 1 :] + numbers[:index] if abs(value(n[1]) - value(old)) > 0.05 * abs(value(old))
        )
        if other := next(later, None):
            yield Mutation("swap", [(at, old, other[1]), (*other, old)])
        yield Mutation("drop", [(at, old, "")])
        end = at + len(old) + text.startswith("%", at + len(old))
        yield Mutation("typed", [(end, "", " (or 7.319)")])


def _is_formula(line):
    return isinstance(line, Paragraph) and line.kind == "formula"


def value(number):
    return float(number.replace(",", "").replace("−", "-"))


def apply(text, mutation):
    for position, old, new in sorted(mutation.edits, reverse=True):
        assert text[position : position + len(old)] == old
        text = text[:position] + new + text[position + len(old) :]
    return text


#: Changes that keep a sentence's meaning and its numbers, as a co-author's might.
REWORDINGS = (
    (r"^(The|We|An?|Each|For|In|Of) ", lambda match: f"As we read it, {match[0].lower()}"),
    (r" (was|were|is|are) (?=[−\d])", r" \1 found to be "),
    (r"\.$", ", in these data."),
    (r"(?<=\d) points\b", " scale points"),
    (r", and ", "; also, "),
)


def reworded(document, generator):
    """The document with one or two harmless changes in each sentence of its prose that has a number."""

    def sentence(text):
        for old, new in generator.sample(REWORDINGS, 2) if NUMBER.search(text) else ():
            text = re.sub(old, new, text, count=1)
        return text

    def line(block):
        is_prose = isinstance(block, Paragraph) and block.kind == "text" and block.start < references
        return " ".join(map(sentence, re.split(r"(?<=\w{3}\.) (?=[A-Z])", block.text))) if is_prose else block.text

    references = (re.search(r"^References$", document.text, re.M) or re.search(r"\Z", document.text)).start()
    return rewritten(document, "\n".join(map(line, document.lines)))


def rewritten(document, text):
    """The document with other text, line for line."""
    blocks = []
    for line, new in zip(document.lines, text.split("\n"), strict=True):
        if isinstance(line, Paragraph):
            blocks.append(Paragraph(new or "…", line.place, line.kind))
        else:
            if not blocks or not isinstance(blocks[-1], Table) or line.place.row == 1:
                blocks.append(Table([]))
            blocks[-1].rows.append(Row([Cell(cell) for cell in new.split("\t")], line.place))
    return Document(blocks)


def alarms(findings):
    return [finding for finding in findings if finding.status in ("differing", "untraced", "dropped")]


def is_caught(mutation, findings):
    """Only an alarm on the edited sentence or row counts."""
    places = [(position - 3, position + len(new) + 3) for position, _, new in mutation.edits]
    return any(f.span[0] <= high and low <= f.span[1] for f in alarms(findings) if f.span for low, high in places)
