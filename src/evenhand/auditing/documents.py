"""A document's visible text, one paragraph or table row to a line. Nothing in a document is ever run."""

import re
from pathlib import Path

from evenhand.auditing.html_text import html_text, markdown_text
from evenhand._errors import InputError

MAX_DOCUMENT_BYTES = 50_000_000
MAX_TEXT_CHARACTERS = 1_000_000

_FORMATS = "Give an HTML, Word (.docx), PDF or Markdown document."


def read_document(path: Path) -> str:
    try:
        text = _extract(path, _read_bytes(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{path}: it has over {MAX_TEXT_CHARACTERS:,} characters of text. Audit the article alone.")
    if not text.strip():
        raise InputError(f"{path}: it holds no text. If it is a scan, audit the file that it was printed from.")
    return text


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"the limit is {MAX_DOCUMENT_BYTES:,} bytes. Audit a copy without its images.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from error


def _decode(data: bytes) -> str:
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"it is damaged, or is not text. {_FORMATS}")
    return re.sub(r"\r\n?", "\n", text)


def _extract(path: Path, data: bytes) -> str:
    suffix = path.suffix.lower()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is encrypted, or in Word's old format. Save it as .docx without a password.")
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from evenhand.auditing.pdf_text import pdf_text

        return pdf_text(data)
    if suffix in (".docx", ".docm"):
        from evenhand.auditing.word_text import word_text

        return word_text(data)
    if suffix in (".html", ".htm"):
        return html_text(_decode(data))
    if suffix in (".md", ".markdown", ".txt"):
        if len(data) > 4 * MAX_TEXT_CHARACTERS:
            raise InputError(f"it has over {MAX_TEXT_CHARACTERS:,} characters of text. Audit the article alone.")
        return markdown_text(_decode(data))
    raise InputError(f"unknown kind of file. {_FORMATS}")
