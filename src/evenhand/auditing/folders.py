"""Every document in a folder, each against itself."""

from collections.abc import Callable, Iterator
from pathlib import Path

from evenhand._errors import InputError
from evenhand.auditing.document import Unread
from evenhand.auditing.findings import Audit
from evenhand.auditing.reading.documents import SUFFIXES

MAX_DOCUMENTS = 10_000


def audit_folder(folder: Path, audit_one: Callable[[Path], Audit], out: Path | None) -> Audit:
    audits = []
    for path in _listed(folder, out):
        try:
            audits.append(audit_one(path))
        # Whatever is wrong with one file, the others are still audited, and the cause is in the summary.
        except Exception as error:
            cause = str(error).removeprefix(f"{path}: ") if isinstance(error, InputError) else repr(error)
            audits.append(Audit(str(path), None, [], "itself", unread=[Unread("file", path.name, cause)]))
    return Audit(
        str(folder),
        None,
        [finding for audit in audits for finding in audit.findings],
        "folder",
        sum(audit.expected for audit in audits),
        sum(audit.found for audit in audits),
        unread=[part for audit in audits for part in audit.unread],
        documents=audits,
    )


def _listed(folder: Path, out: Path | None) -> list[Path]:
    paths = []
    for path in _documents(folder, out.resolve() if out else None):
        paths.append(path)
        if len(paths) > MAX_DOCUMENTS:
            raise InputError(f"{folder}: it holds over {MAX_DOCUMENTS:,} documents. Audit its folders one by one.")
    # The files that a LaTeX paper includes are read as parts of it.
    sources = [path for path in paths if path.suffix.lower() == ".tex"]
    parts = {path for path in sources if not _is_main(path)} if any(map(_is_main, sources)) else set()
    if not paths:
        raise InputError(f"{folder}: it holds no PDF, Word, HTML, Markdown, LaTeX or text document.")
    return [path for path in paths if path not in parts]


def _documents(folder: Path, out: Path | None) -> Iterator[Path]:
    """Without hidden files, Word's lock files and the reports of earlier audits."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name == "audit.html":
            continue
        if path.is_dir() and not path.is_symlink() and path.resolve() != out:
            yield from _documents(path, out)
        elif path.suffix.lower() in (*SUFFIXES, ".qmd", ".doc", ".odt", ".rtf") and not path.is_dir():
            yield path


def _is_main(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(200_000)
    except OSError:
        return True
    return b"\\documentclass" in start and b"{subfiles}" not in start.partition(b"\\documentclass")[2][:100]
