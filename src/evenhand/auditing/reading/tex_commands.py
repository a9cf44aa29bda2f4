"""What LaTeX's usual commands take and print. The shapes of arguments are as `Stream.arguments` reads them."""


def _each(names: str, shape: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), shape)


#: These print nothing that could be a result.
SILENT = {
    **_each("maketitle hline citeproctext tightlist centering endhead endfirsthead endfoot endlastfoot", ""),
    **_each("phantom hphantom vphantom bibliography bibliographystyle noalign cline hhline pagestyle date real", "{"),
    **_each("pandocbounded hypersetup thispagestyle graphicspath sisetup geometry setstretch linespread index", "{"),
    **_each("pagenumbering tikzset usetikzlibrary nocite SetRow stepcounter enlargethispage Xhline", "{"),
    **_each("vspace hspace", "*{"),
    **_each("cite citep citet citealt citealp autocite textcite parencite citeauthor citeyear footcite", "*[[{"),
    **_each("citeyearpar citeA citeNP Citet Citep citeasnoun newcite shortcite includegraphics includepdf", "*[[{"),
    **_each("usepackage documentclass color rowcolor cellcolor arrayrulecolor captionsetup SetCell todo", "[{"),
    **_each("setlength addtolength setcounter addtocounter fontsize numberwithin counterwithin markboth", "{{"),
    **_each("addcontentsline specialrule definecolor", "{{{"),
    **_each("toprule midrule bottomrule addlinespace linebreak pagebreak", "["),
    "cmidrule": "[({",
    "rule": "[{{",
}
#: These print their last argument.
WRAPPERS = {
    **_each("textbf textit emph texttt textsc textrm textsf textnormal text mathrm mathit mathbf mathsf", "{"),
    **_each("mbox underline ensuremath boldsymbol bm hat bar widehat overline tilde mathcal mathbb", "{"),
    **_each("makecell shortstack thead num tablenum numprint hyperref sqrt", "*[{"),
    **_each("scalebox textcolor colorbox rotatebox raisebox hypertarget hyperlink citeproc adjustbox", "[{{"),
    "operatorname": "*{",
    "resizebox": "*{{{",
    "multirow": "[{[{[{",
    "parbox": "[[[{{",
    "makebox": "[[{",
}
RAISED = _each("textsuperscript sym tnote", "{")
HEADINGS = _each("chapter section subsection subsubsection paragraph subparagraph title subtitle", "*[{")
#: Paragraphs of their own, within the one where they are typed.
ASIDES = _each("footnote footnotetext thanks author abstract floatfoot tablenote figurenote subcaption", "*[{")
REFERENCES = _each("ref eqref pageref autoref cref Cref vref", "*{")
#: siunitx's commands, with what parts their numbers and whether a unit follows.
QUANTITIES = {
    **dict.fromkeys(("SI", "qty"), ("[{{", True)),
    **dict.fromkeys(("SIrange", "qtyrange"), ("[{{{", True)),
    "numrange": ("[{{", False),
}
#: These are followed by a length that no braces enclose.
LENGTHS = {"vskip", "hskip", "kern", "tabcolsep", "parindent", "parskip", "baselineskip", "itemsep", "looseness"}
SYMBOLS = {
    "%": "%", "percent": "%", "textless": "<", "textgreater": ">", "lt": "<", "gt": ">", "ast": "*", "star": "*",
    "textasteriskcentered": "*", "textminus": "−", "le": "≤", "ge": "≥", "leqslant": "≤", "geqslant": "≥",
    ",": "\u2009", ";": " ", ":": " ", " ": " ", "\n": " ", "!": "", "-": "", "/": "", "quad": " ", "qquad": " ",
    "newline": " ", "xspace": " ", "dagger": "†", "dag": "†", "cdot": "·", "textpm": "±", "and": " ", "_": "_",
    "left": "", "right": "", "(": "", ")": "", "textquotesingle": "’", "textbar": "|",
}  # fmt: skip
ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", "c": "\u0327", "v": "\u030c"}

TABLES = {
    **_each("tabular longtable supertabular xtabular tblr talltblr longtblr NiceTabular longtabu tabu", "[{"),
    **_each("tabularx tabular* tabulary xltabular", "{[{"),
}
TABLE_FLOATS = {"table", "table*", "sidewaystable", "sidewaystable*", "wraptable", "longtable", "xltabular"}
FORMULAS = {"equation", "align", "gather", "multline", "eqnarray", "displaymath", "flalign", "alignat"}
PICTURES = {"tikzpicture", "picture", "pspicture", "algorithmic", "Shaded"}
ENVIRONMENTS = {
    **_each("minipage subtable subfigure", "[[[{"),
    **_each("thebibliography adjustbox spacing multicols", "{"),
    **_each("CSLReferences adjustwidth", "{{"),
    **_each("wraptable wrapfigure", "[{{"),
}

KNOWN = {
    *SILENT, *WRAPPERS, *RAISED, *HEADINGS, *ASIDES, *REFERENCES, *QUANTITIES,
    "caption", "label", "item", "bibitem", "multicolumn", "par", "begin", "end", "frac", "tabularnewline", "\\",
} - {"bar", "hat", "num", "real", "date", "todo", "index"}  # fmt: skip
