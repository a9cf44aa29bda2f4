"""Choosing the reader for a file."""

from pathlib import Path

from evenhand._errors import InputError
from evenhand.auditing.document import Document
from evenhand.auditing.reading.files import MAX_TEXT_CHARACTERS, read_bytes, text_of

WORD, HTML = (".docx", ".docm"), (".html", ".htm")
#: The formats that are stored as text, and so have an encoding.
TEXT_SUFFIXES = (*HTML, ".md", ".markdown", ".txt", ".tex")
SUFFIXES = (".pdf", *WORD, *TEXT_SUFFIXES)

_TOO_LONG = f"it has over {MAX_TEXT_CHARACTERS:,} characters of text. Audit the article alone."


def read_document(path: Path, *, encoding: str | None = None) -> Document:
    try:
        document = _read(path, read_bytes(path), encoding)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    if len(document.text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{path}: {_TOO_LONG}")
    if not document.text.strip():
        causes = [f"{part.name}: {part.cause}" for part in document.unread if part.kind == "file"]
        advice = "If it is a scan, audit the file that it was printed from, or run OCR on it."
        advice = advice if path.suffix.lower() in (".pdf", ".docx") else "Check that it is the main file."
        raise InputError(f"{path}: it holds no text. {causes[0] if causes else advice}")
    return document


def _read(path: Path, data: bytes, encoding: str | None) -> Document:
    # Each reader loads its own library, so only one is imported.
    suffix = path.suffix.lower()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is encrypted, or in Word's old format. Save it as .docx without a password.")
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from evenhand.auditing.reading.pdf import read_pdf

        return read_pdf(data)
    if suffix in WORD:
        from evenhand.auditing.reading.word import read_word

        return read_word(data)
    if suffix not in TEXT_SUFFIXES:
        raise InputError("unknown kind of file. Give a PDF, Word (.docx), HTML, Markdown, LaTeX or text document.")
    if suffix not in HTML and len(data) > 4 * MAX_TEXT_CHARACTERS:
        raise InputError(_TOO_LONG)
    source = text_of(data, path, encoding)
    if suffix == ".tex":
        from evenhand.auditing.reading.latex import read_latex

        return read_latex(source, path, encoding)
    if suffix == ".txt":
        from evenhand.auditing.reading.plain import read_plain

        return read_plain(source)
    if suffix in HTML:
        from evenhand.auditing.reading.html import read_html

        return read_html(source)
    from evenhand.auditing.reading.markdown import read_markdown

    return read_markdown(source)
