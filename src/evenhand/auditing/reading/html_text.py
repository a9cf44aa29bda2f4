"""The visible text of HTML, of Markdown and of plain text."""

import re
from typing import Any

from lxml import etree, html

from evenhand.auditing.reading.scripts import raised

#: Marks each row of a table, and each quoted line, in a manuscript's expected text.
ROW, QUOTE = "\ue003", "\ue004"

_UNSEEN = {"head", "script", "style", "template", "noscript", "nav", "annotation", "svg", "del", "textarea"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCKS = {
    "p", "div", "li", "tr", "dt", "dd", "pre", "caption", "figcaption", "section", "blockquote", "table",
    "h1", "h2", "h3", "h4", "h5", "h6",
}  # fmt: skip
_DISPLAYED = re.compile(r"\$\$.*?\$\$", re.S)
_FORMULA = re.compile(r"(?<![\\\w])\$(?=\S)([^$\n]*)(?<=\S)\$(?!\d)")
_PANDOC_SYNTAX = re.compile(r"^:{3,}.*$|(?<=[)\s])\{(?:[#.]|fig-alt=)[^}\n]*\}", re.M)
_SPAN = re.compile(r"\[((?:\\.|[^\[\]\\])*)\]\{[^}\n]*\}")
_STARS = re.compile(
    r"(?<=\d)(?<!\*\d)\*{1,3}(?=\s*(?:[|(]|$))|(?<![^\s,;(])\*{1,3}(?=\s?\*?p\*?\s?<\s?0?\.\d+(?![\d*]))", re.M
)
_RULE = re.compile(r"[\s|+:=_─━-]+")


def parse_html(source: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:
        return html.Element("html")


def html_text(source: str, *, marked: bool = False, math: bool = False) -> str:
    return tree_text(parse_html(source), marked=marked, math=math)


def tree_text(root: Any, *, marked: bool, math: bool) -> str:
    pieces, cell_depth = [], 0
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        if tag in ("td", "th") and len(element.getparent()) > 1:
            cell_depth += 1 if event == "start" else -1
            span = element.get("colspan", "1")
            pieces.append("" if event == "start" else "\t" * (min(int(span), 50) if span.isdecimal() else 1))
        elif tag == "br" or tag in _BLOCKS:
            pieces.append(" " if cell_depth or tag == "br" else "\n")
        if event == "end":
            pieces.append(re.sub(r"[ \t\n]+", " ", element.tail or ""))
        elif (whole := _taken_whole(element, math)) is not None:
            pieces.append(whole)
            walker.skip_subtree()
        else:
            if marked and (tag == "tr" or next(element.iterancestors("blockquote"), None) is not None):
                pieces.append(ROW if tag == "tr" else QUOTE)
            text = element.text or ""
            pieces.append(text if _is_preformatted(element) else re.sub(r"[ \t\n]+", " ", text))
    lines = (re.sub(r" *\t *", "\t", line).strip(" ").removesuffix("\t") for line in "".join(pieces).split("\n"))
    return "\n".join(line for line in lines if line.strip())


def markdown_text(source: str, *, marked: bool = False, math: bool = False) -> str:
    from markdown_it import MarkdownIt

    source = re.sub(r"\A---\n(.*?)\n---\n", _front_matter_prose, source, flags=re.S)
    source = _FORMULA.sub(lambda m: _formula(m[1]).replace("*", r"\*") if math else "", _DISPLAYED.sub("", source))
    source = _PANDOC_SYNTAX.sub("", _SPAN.sub(r"\1", source))
    if math:
        # Stars of significance are seldom escaped, and would be read as emphasis.
        source = _STARS.sub(lambda m: m[0] if _closes_emphasis(m) else r"\*" * len(m[0]), source)
    return html_text(MarkdownIt("commonmark").enable("table").render(source), marked=marked, math=math)


def plain_text(source: str) -> str:
    """Wrapped lines are joined. A line with wide gaps, tabs or bars is a row of a table."""
    text, was_row = [], False
    for line in _FORMULA.sub(lambda match: _formula(match[1]), _DISPLAYED.sub("", source)).split("\n"):
        cells = re.split(r"\s*\|\s*| *\t *|(?<![.?!:]) {2,}| {3,}", line.strip().strip("|").strip())
        is_row = bool(re.fullmatch(r"\s+[(\[][^a-z]*", line)) or (len(cells) > 1 and max(map(len, cells[1:])) < 40)
        if _RULE.fullmatch(line or " "):
            text.append("\n")
        elif is_row:
            text.append("\n" + "\t" * bool(re.match(r"\s{3}|\t", line)) + "\t".join(cells))
        else:
            is_split = text and re.search(r"\d\.\d*$|−$|\d,$", text[-1]) and re.match(r"\d+[,;)\]]|\d{3} ", line)
            text.append("\n" * was_row + " " * (not is_split) + line.strip())
        was_row = is_row
    return "\n".join(line.strip(" ") for line in "".join(text).split("\n") if line.strip())


def _closes_emphasis(stars: re.Match[str]) -> bool:
    cell = re.split(r"[|\n]", stars.string[max(0, stars.start() - 200) : stars.start()])[-1]
    return bool(re.search(rf"(?<![\d*]){re.escape(stars[0])}(?![\s*p])[^*]*$", cell))


def _formula(tex: str) -> str:
    if not re.search(r"[\\^_{]", tex):
        return tex
    from evenhand.auditing.reading.latex_text import formula_text  # loads pylatexenc

    return formula_text(tex)


def _front_matter_prose(match: re.Match[str]) -> str:
    shown = re.findall(r"^(?:title|subtitle|abstract): *[|>]?-?(.*(?:\n +.*)*)", match[1], re.M)
    return "".join(" ".join(text.split()) + "\n\n" for text in shown)


def _is_preformatted(element: Any) -> bool:
    return element.tag == "pre" or (element.tag == "code" and element.getparent().tag == "pre")


def _taken_whole(element: Any, math: bool) -> str | None:
    """The text of an element whose children are not to be walked."""
    classes = element.get("class", "").split()
    if element.tag in _UNSEEN or element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", "")):
        return ""
    if element.tag == "math" or "math" in classes:
        if not math or element.get("display") == "block" or "display" in classes:
            return ""
        tex = re.fullmatch(r"\s*\\\((.*)\\\)\s*", element.text or "", re.S)
        return _formula(tex[1]) if tex else None
    if element.tag == "msup" and len(element) == 2:
        return str(element[0].text_content() + raised(element[1].text_content()))
    return raised(element.text_content()) if element.tag == "sup" else None
