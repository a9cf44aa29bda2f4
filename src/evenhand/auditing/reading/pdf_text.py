"""The text of a PDF in the order in which it was set, without page numbers or displayed formulae."""

import ctypes
import itertools
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from evenhand._errors import InputError
from evenhand.auditing.reading.scripts import raised

MAX_PAGES = 200

_PAGE_NUMBER = re.compile(r"\W*(page\s*)?\d+(\s*(of|/)\s*\d+)?\W*", re.I)
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_BROKEN = re.compile(r"\b([^\W\d_]{2,})[-\u00ad‐]$")
_COMPOUND = re.compile(r"\b(?=([^\W\d_]+-[^\W\d_]+))")
#: As in "one-tailed" and "forty-two", whose hyphen carries a meaning that the checks read.
_STARTS_COMPOUND = re.compile(r"(?i)non|one|two|chi|(?:twen|thir|for|fif|six|seven|eigh|nine)ty")
_MARGIN = 0.085
#: Gaps, as shares of a line's height, that part words and that part cells.
_SPACE, _TAB = 0.16, 0.8


@dataclass(slots=True)
class _Line:
    text: str
    baseline: float
    size: float
    right: float
    formula_characters: int = 0


def pdf_text(data: bytes, math: bool) -> str:
    try:
        with pdfium.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has over {MAX_PAGES} pages. Audit the article alone.")
            lines = [line for page in document for line in _body_lines(page, math)]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted. Save a copy without the password.") from error
        raise InputError("it is damaged, or is not a PDF. Fetch or export it again.") from error
    compounds = {word.lower() for line in lines for word in _COMPOUND.findall(line.text)}
    return "".join(_ended(line, following, compounds) for line, following in itertools.pairwise([*lines, *lines[-1:]]))


def _ended(line: _Line, following: _Line, compounds: set[str]) -> str:
    """The line with what parts it from the next, and without a hyphen that only the line's end put in a word."""
    separator, head = _separator(line, following), _BROKEN.search(line.text)
    tail = re.match(r"[^\W\d_]+", following.text)
    if separator or not (head and tail and tail[0].islower()):
        return line.text + separator
    is_compound = f"{head[1]}-{tail[0]}".lower() in compounds or _STARTS_COMPOUND.fullmatch(head[1])
    return line.text if is_compound else line.text[:-1]


def _separator(line: _Line, following: _Line) -> str:
    is_row = any("\t" in each.text and len(re.findall(r"[^\W\d]{2,}", each.text)) < 9 for each in (line, following))
    is_heading = line.size > 1.05 * following.size and line.right < following.right - 3 * line.size
    if (
        is_row
        or is_heading
        or abs(line.size - following.size) > 0.2 * line.size
        or line.baseline - following.baseline > 1.55 * line.size
    ):
        # Double spacing parts the lines of one sentence as widely as others part paragraphs.
        return (
            " "
            if not is_row
            and len(line.text) > 60
            and re.search(r"[\w,=<(]$", line.text)
            and not following.text[0].isupper()
            else "\n"
        )
    return "" if re.search(r"\S[-\u00ad‐–]$|−$", line.text) else " "


def _body_lines(page: Any, math: bool) -> list[_Line]:
    holder = page.get_textpage()
    handle, box = holder.raw, raw.FS_RECTF()
    x, y, ink = (ctypes.c_double() for _ in range(3))
    characters = [chr(raw.FPDFText_GetUnicode(handle, index)) for index in range(holder.count_chars())]
    has_formulae, font = any(c > "\ud7ff" for c in characters), ctypes.create_string_buffer(128)
    lines: list[_Line] = []
    for index, text in enumerate(characters):
        if text in " \r\n\0" or "\udc00" <= text <= "\udfff":
            continue
        if "\ud800" <= text <= "\udbff":
            text = "".join(characters[index : index + 2]).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        in_formula = (
            has_formulae and raw.FPDFText_GetFontInfo(handle, index, font, 128, None) and b"math" in font.value.lower()
        )
        size = lines[-1].size if in_formula and lines else box.top - box.bottom
        if not lines or abs(y.value - lines[-1].baseline) > 0.6 * max(size, lines[-1].size):
            lines.append(_Line("", y.value, size, box.left))
        line = lines[-1]
        # The letters of a ligature share one box.
        gap, line.right = (box.left - line.right) * (box.right != line.right), box.right
        line.formula_characters += bool(in_formula)
        if in_formula and not math and text not in "−<>":
            text = ""
        # A font's own superscripts stand on the baseline, and only their ink is raised.
        has_ink = text.isdigit() and raw.FPDFText_GetCharBox(handle, index, x, x, ink, x)
        if max(y.value, ink.value if has_ink else y.value) - line.baseline > 0.2 * line.size:
            text = raised(text)
        elif line.baseline - y.value > 0.2 * size and size > 1.15 * line.size:
            # The line began with a raised mark, as a footnote does.
            line.text, line.baseline, line.size = raised(line.text), y.value, size
        is_spaced = (
            gap > _SPACE * line.size or gap < -line.size or (characters[index - 1] == " " and gap > 0.05 * line.size)
        )
        line.text += ("\t" if gap > _TAB * line.size else " " * is_spaced) + (
            "-" if text in ("\x02", "\ufffe") else text
        )
    for line in lines:
        line.text = _MATH_LETTER.sub(
            lambda m: unicodedata.normalize("NFKC", m[0]), re.sub(" +", " ", line.text).strip()
        )
    height = page.get_height()
    return [
        line
        for line in lines
        if line.text
        and (not math or line.formula_characters < 0.85 * len(re.sub(r"\s|\(\d+\)$", "", line.text)))
        and (_MARGIN < line.baseline / height < 1 - _MARGIN or not _is_page_number(line, lines))
    ]


def _is_page_number(line: _Line, lines: list[_Line]) -> bool:
    alone = all(other is line or abs(other.baseline - line.baseline) > 1.3 * line.size for other in lines)
    return alone and bool(_PAGE_NUMBER.fullmatch(line.text))
