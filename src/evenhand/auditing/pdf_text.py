"""The text of a PDF in the order in which it was set, without page numbers or formulae."""

import io
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer, LTItem, LTPage
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser

from evenhand._errors import InputError

MAX_PAGES = 200

_PAGE_NUMBER = re.compile(r"\W*(page\s*)?\d+(\s*(of|/)\s*\d+)?\W*", re.I)
_MARGIN = 0.085


@dataclass
class _Line:
    text: str
    baseline: float
    size: float
    right: float


def pdf_text(data: bytes) -> str:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    try:
        pages = list(itertools.islice(PDFPage.create_pages(PDFDocument(PDFParser(io.BytesIO(data)))), MAX_PAGES + 1))
        if len(pages) > MAX_PAGES:
            raise InputError(f"it has over {MAX_PAGES} pages. Audit the article alone.")
        resources = PDFResourceManager()
        device = PDFPageAggregator(resources)
        lines: list[_Line] = []
        for page in pages:
            PDFPageInterpreter(resources, device).process_page(page)
            lines += _body_lines(device.get_result())
    except InputError:
        raise
    except PDFEncryptionError as error:
        raise InputError("it is encrypted. Save a copy without the password.") from error
    except Exception as error:  # A damaged file can fail anywhere in the parser, with any exception.
        raise InputError("it is damaged, or is not a PDF. Fetch or export it again.") from error
    return "".join(
        line.text + _separator(line, following) for line, following in itertools.pairwise([*lines, *lines[-1:]])
    )


def _separator(line: _Line, following: _Line) -> str:
    if abs(line.size - following.size) > 0.5 or line.baseline - following.baseline > 1.7 * line.size:
        return "\n"
    return "" if re.search(r"\S[-\u00ad‐–]$|−$", line.text) else " "


def _body_lines(page: LTPage) -> list[_Line]:
    lines: list[_Line] = []
    for character in _characters(page):
        text, baseline = character.get_text(), character.matrix[5]
        if "math" in character.fontname.lower() and text not in "−<>":
            continue
        if not lines or abs(baseline - lines[-1].baseline) > 0.6 * character.size:
            lines.append(_Line("", baseline, character.size, character.x0))
        line = lines[-1]
        line.text += " " + text if abs(character.x0 - line.right) > 0.18 * character.size else text
        line.right = character.x1
    for line in lines:
        line.text = re.sub(" +", " ", line.text).strip()
    return [
        line
        for line in lines
        if line.text and (_MARGIN < line.baseline / page.height < 1 - _MARGIN or not _is_page_number(line, lines))
    ]


def _is_page_number(line: _Line, lines: list[_Line]) -> bool:
    alone = all(other is line or abs(other.baseline - line.baseline) > 1.5 * line.size for other in lines)
    return alone and bool(_PAGE_NUMBER.fullmatch(line.text))


def _characters(items: Iterable[LTItem]) -> Iterator[LTChar]:
    for item in items:
        if isinstance(item, LTChar):
            yield item
        elif isinstance(item, LTContainer):
            yield from _characters(item)
