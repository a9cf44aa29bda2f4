"""The text of a LaTeX source. It is parsed and never compiled."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from evenhand._errors import InputError
from evenhand.auditing.reading.scripts import raised

#: The arguments of macros that print nothing, of those that print their last argument, and of those that head a line.
_SILENT = {
    **dict.fromkeys(
        ("label", "phantom", "hphantom", "url", "bibliography", "bibliographystyle", "noalign", "cline"), "{"
    ),
    **dict.fromkeys(("pagestyle", "date", "real", "pandocbounded", "hypersetup", "color"), "{"),
    **dict.fromkeys(("cite", "citep", "citet", "autocite", "textcite", "parencite", "citeauthor", "citeyear"), "*[[{"),
    **dict.fromkeys(("ref", "eqref", "autoref", "cref", "Cref", "pageref", "vspace", "hspace"), "*{"),
    **dict.fromkeys(("includegraphics", "usepackage", "documentclass", "bibitem", "cmidrule"), "[{"),
    **dict.fromkeys(("setlength", "addtolength", "setcounter", "rule"), "{{"),
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand"), "*{[[{"),
    **dict.fromkeys(("toprule", "midrule", "bottomrule", "addlinespace"), "["),
    **{"addcontentsline": "{{{", "maketitle": "", "hline": "", "citeproctext": ""},
}
_WRAPPERS = {
    **dict.fromkeys(("textbf", "textit", "emph", "texttt", "textsc", "textrm", "text", "mathrm", "mathit"), "{"),
    **dict.fromkeys(
        ("mathbf", "mbox", "underline", "num", "sym", "textsuperscript", "ensuremath", "operatorname"), "{"
    ),
    **{"multicolumn": "{{{", "multirow": "[{{{", "resizebox": "{{{", "scalebox": "{{", "makecell": "[{"},
    **{
        "href": "{{",
        "hyperref": "[{",
        "hypertarget": "{{",
        "textcolor": "{{",
        "citeproc": "{{",
        "texorpdfstring": "{{",
    },
}
_BLOCKS = {
    **dict.fromkeys(("chapter", "section", "subsection", "subsubsection", "paragraph", "caption"), "*[{"),
    **dict.fromkeys(("title", "subtitle", "author", "footnote", "subcaption"), "[{"),
}
_TABLES = {"tabular": "[{", "longtable": "[{", "tabularx": "{[{", "tabular*": "{[{"}
_OTHER_ENVIRONMENTS = {"minipage": "[{", "CSLReferences": "{{", "thebibliography": "{", "table": "[", "figure": "["}
_DISPLAYED = re.compile(r"(equation|align|gather|multline|eqnarray|displaymath|tikzpicture|comment|verbatim|Shaded)\*?")
_SYMBOLS = {
    "%": "%",
    "textless": "<",
    "textgreater": ">",
    "ast": "*",
    "textminus": "−",
    "le": "≤",
    "ge": "≥",
    ",": "\u2009",
}
_ROW, _CELL = "\ue005", "\ue006"
_INPUT = re.compile(r"^[^%\n]*?\\(?:input|include)\{([^}]+)\}", re.M)


def latex_text(source: str, math: bool, folder: Path) -> str:
    source = _INPUT.sub(lambda match: _with_input(match, folder), source)
    preamble, begins, body = source.partition(r"\begin{document}")
    # Pandoc's preamble is code that no parser short of TeX can follow, so only the title is taken from it.
    titles = "\n".join(re.findall(r"^\\(?:sub)?title\{.*?\}$", preamble, re.M | re.S))
    text = _convert(f"{titles}\n\n{body}" if begins else source, math)
    lines = (re.sub(r" *\t *", "\t", re.sub(r"[ \n]+", " ", part).replace(_CELL, "\t")) for part in text.split(_ROW))
    return "\n".join(line.strip(" ") for line in lines if line.strip())


@functools.lru_cache(4_096)
def formula_text(formula: str) -> str:
    return " ".join(_convert(f"${formula}$", True).replace(_ROW, " ").split())


def _with_input(match: re.Match[str], folder: Path) -> str:
    """Tables are often in files of their own. Only .tex files under the document's folder are read."""
    path = (folder / f"{match[1].removesuffix('.tex')}.tex").resolve()
    if folder.resolve() not in path.parents or not path.is_file() or path.stat().st_size > 1_000_000:
        return match[0]
    return match[0].rpartition("\\in")[0] + path.read_text(encoding="utf-8", errors="replace")


@functools.cache
def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, shape) for name, shape in (_SILENT | _WRAPPERS | _BLOCKS).items()]
    environments = [macrospec.EnvironmentSpec(name, shape) for name, shape in (_TABLES | _OTHER_ENVIRONMENTS).items()]
    context.add_context_category("evenhand", macros=macros, environments=environments, prepend=True)
    return context


def _convert(source: str, math: bool) -> str:
    source = re.sub(r"(\\cmidrule)\([a-z]*\)|\\def\\\w+(#\d)*\{[^\n]*?\}(?=\s|$)", lambda m: m[1] or "", source)
    try:
        nodes = latexwalker.LatexWalker(source, _context(), tolerant_parsing=True).get_latex_nodes()[0]
        return _Printer(math).text(nodes, in_table=False)
    except (RecursionError, latexwalker.LatexWalkerError) as error:
        raise InputError("its LaTeX cannot be parsed. Audit the PDF that it gives.") from error


class _Printer:
    def __init__(self, math: bool) -> None:
        self._math, self._symbols = math, latex2text.LatexNodes2Text()

    def text(self, nodes: Iterable[Any], *, in_table: bool) -> str:
        return "".join(self._node(node, in_table) for node in nodes if node)

    def _node(self, node: Any, in_table: bool) -> str:
        if isinstance(node, latexwalker.LatexCharsNode):
            return node.chars if in_table else re.sub(r"\n\s*\n", _ROW, node.chars)
        if isinstance(node, latexwalker.LatexGroupNode):
            return self.text(node.nodelist, in_table=in_table)
        if isinstance(node, latexwalker.LatexMathNode):
            return self._formula(node) if self._math and node.displaytype == "inline" else ""
        if isinstance(node, latexwalker.LatexEnvironmentNode):
            name = node.environmentname
            edge = " " if in_table else _ROW
            inner = "" if _DISPLAYED.fullmatch(name) else self.text(node.nodelist, in_table=in_table or name in _TABLES)
            heading = f"References{_ROW}" * (name == "thebibliography")
            return edge + heading + (inner.replace(_ROW, " ") if in_table else inner) + edge
        if isinstance(node, latexwalker.LatexSpecialsNode):
            return _CELL if node.specials_chars == "&" else self._symbols.node_to_text(node).replace("\xa0", " ")
        return self._macro(node, in_table) if isinstance(node, latexwalker.LatexMacroNode) else ""

    def _formula(self, node: Any) -> str:
        source = [
            f"{{{self.text([part], in_table=False)}}}"
            if isinstance(part, latexwalker.LatexGroupNode)
            else self._node(part, False)
            for part in node.nodelist
        ]
        text = re.sub(r"\^(?:\{([^{}]*)\}|(.))", lambda match: raised(match[2] or match[1]), "".join(source))
        text = re.sub(r"(?<=\b[tF])_\{?([\d,. ]+)\}?", r"(\1)", text)
        return re.sub("[{}]", "", text)

    def _macro(self, node: Any, in_table: bool) -> str:
        name, arguments = node.macroname, node.nodeargd.argnlist if node.nodeargd else []
        if name in ("\\", "tabularnewline", "par", "item", "newline"):
            return _ROW if in_table or name in ("par", "item") else " "
        if name in _WRAPPERS or name in _BLOCKS:
            inner = self.text(arguments[:1] if name == "texorpdfstring" else arguments[-1:], in_table=False)
            if name == "multicolumn" and (span := self.text(arguments[:1], in_table=False)).isdecimal():
                return inner + _CELL * (min(int(span), 50) - 1)
            if name == "footnote":
                return f" ({inner})"
            return f"{_ROW}{inner}{_ROW}" if name in _BLOCKS else raised(inner) if name == "textsuperscript" else inner
        if name in _SILENT:
            return "0" * name.lower().endswith("ref")
        try:
            return _SYMBOLS.get(name) or self._symbols.node_to_text(node)
        except (AttributeError, TypeError, IndexError):
            return ""
