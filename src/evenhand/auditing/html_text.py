"""The visible text of HTML and of Markdown."""

import re

from lxml import etree, html
from markdown_it import MarkdownIt

#: Marks each row of a table, and each quoted line, in a manuscript's expected text.
ROW, QUOTE = "\ue003", "\ue004"

_UNSEEN = ("head", "script", "style", "template", "noscript", "nav", "math", "svg", "del", "textarea")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCKS = {
    "p", "div", "li", "tr", "dt", "dd", "pre", "caption", "figcaption", "section", "blockquote", "table",
    "h1", "h2", "h3", "h4", "h5", "h6",
}  # fmt: skip
_PANDOC_SYNTAX = re.compile(
    r"^:{3,}.*$|\$\$(?s:.*?)\$\$|(?<![\\\w])\$(?=\S)[^$\n]*(?<=\S)\$(?!\d)|(?<=[)\s])\{(?:[#.]|fig-alt=)[^}\n]*\}", re.M
)
_SPAN = re.compile(r"\[((?:\\.|[^\[\]\\])*)\]\{[^}\n]*\}")


def html_text(source: str, *, marked: bool = False) -> str:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = html.document_fromstring(source.encode(), parser)
    except etree.ParserError:
        return ""
    pieces, cell_depth = [], 0
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        is_cell = element.tag in ("td", "th") and len(element.getparent()) > 1
        cell_depth += is_cell * (1 if event == "start" else -1)
        pieces.append(
            " " if is_cell or element.tag == "br" else ("\n", " ")[cell_depth > 0] if element.tag in _BLOCKS else ""
        )
        if event == "end":
            pieces.append(re.sub(r"[ \t\n]+", " ", element.tail or ""))
        elif _is_unseen(element):
            walker.skip_subtree()
        else:
            if marked and (element.tag == "tr" or next(element.iterancestors("blockquote"), None) is not None):
                pieces.append(ROW if element.tag == "tr" else QUOTE)
            pieces.append(re.sub(r"[ \t\n]+", " ", element.text or ""))
    return "\n".join(line.strip() for line in "".join(pieces).split("\n") if line.strip())


def markdown_text(source: str, *, marked: bool = False) -> str:
    source = re.sub(r"\A---\n(.*?)\n---\n", _front_matter_prose, source, flags=re.S)
    source = _PANDOC_SYNTAX.sub("", _SPAN.sub(r"\1", source))
    return html_text(MarkdownIt("commonmark").enable("table").render(source), marked=marked)


def _front_matter_prose(match: re.Match[str]) -> str:
    shown = re.findall(r"^(?:title|subtitle|abstract): *[|>]?-?(.*(?:\n +.*)*)", match[1], re.M)
    return "".join(" ".join(text.split()) + "\n\n" for text in shown)


def _is_unseen(element: html.HtmlElement) -> bool:
    return (
        element.tag in _UNSEEN
        or element.get("hidden") is not None
        or "math" in element.get("class", "").split()
        or bool(_HIDDEN_STYLE.search(element.get("style", "")))
    )
