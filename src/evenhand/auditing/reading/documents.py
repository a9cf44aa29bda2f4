"""A document's visible text: a line for each paragraph or table row, with tabs between cells. Nothing is ever run."""

import re
from pathlib import Path

from evenhand._errors import InputError
from evenhand.study.files import decode

MAX_DOCUMENT_BYTES = 50_000_000
MAX_TEXT_CHARACTERS = 1_000_000

_TOO_LONG = f"it has over {MAX_TEXT_CHARACTERS:,} characters of text. Audit the article alone."


def read_document(path: Path, *, math: bool = False, encoding: str | None = None) -> str:
    """Displayed formulae are always left out, and those within a line are unless `math` is set."""
    try:
        text = _extract(path, _read_bytes(path), math, encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{path}: {_TOO_LONG}")
    if not text.strip():
        raise InputError(
            f"{path}: it holds no text. If it is a scan, audit the file that it was printed from, or run OCR on it."
        )
    return text


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"the limit is {MAX_DOCUMENT_BYTES:,} bytes. Audit a copy without its images.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from error


def _extract(path: Path, data: bytes, math: bool, encoding: str | None) -> str:
    # Each reader loads its own library, so only one is imported.
    suffix = path.suffix.lower()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is encrypted, or in Word's old format. Save it as .docx without a password.")
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from evenhand.auditing.reading.pdf_text import pdf_text

        return pdf_text(data, math)
    if suffix in (".docx", ".docm"):
        from evenhand.auditing.reading.word_text import word_text

        return word_text(data, math)
    if suffix not in (".html", ".htm", ".md", ".markdown", ".txt", ".tex"):
        raise InputError("unknown kind of file. Give a PDF, Word (.docx), HTML, Markdown, LaTeX or text document.")
    if suffix not in (".html", ".htm") and len(data) > 4 * MAX_TEXT_CHARACTERS:
        raise InputError(_TOO_LONG)
    source = re.sub(r"\r\n?", "\n", decode(data, path, encoding))
    if suffix == ".tex":
        from evenhand.auditing.reading.latex_text import latex_text

        return latex_text(source, math, path.parent)
    from evenhand.auditing.reading.html_text import html_text, markdown_text, plain_text

    if suffix == ".txt" and math:
        return plain_text(source)
    return html_text(source, math=math) if suffix in (".html", ".htm") else markdown_text(source, math=math)
