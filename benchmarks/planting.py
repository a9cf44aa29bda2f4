"""Changing one number of a real paper, with none of the auditor's reading. The change keeps the number's length.

A place is a character's offset: in a LaTeX file, in the text runs of a Word file, or on a page of a PDF.
"""

import contextlib
import re
import shutil
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import pypdfium2 as pdfium

from evenhand.auditing.reading import pdf_glyphs

RUN = re.compile(r"(?<=>)[^<>]+(?=</[wm]:t>)")


def word_xml(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("word/document.xml").decode()


def pages(path):
    return ["".join(pdf_glyphs.characters(page.get_textpage())) for page in pdfium.PdfDocument(path)]


def changed(text, error):
    at, old = int(error["offset"]), error["old"]
    assert text[at : at + len(old)] == old, f"{error}: this is another version of the paper"
    return text[:at] + error["new"] + text[at + len(old) :]


def plain_text(path, error=None):
    """What a peer that reads only text is given."""
    if path.suffix == ".pdf":
        texts = pages(path)
        return "\n".join(changed(t, error) if error and int(error["part"]) == n else t for n, t in enumerate(texts, 1))
    if path.suffix == ".docx":
        text = "".join(RUN.findall(word_xml(path)))
        return (changed(text, error) if error else text).replace("&lt;", "<").replace("&gt;", ">")
    text = path.read_text(encoding="utf-8")
    text = changed(text, error) if error and error["part"] == path.name else text
    return re.sub(r"\\[()]|[$]", "", text.replace(r"\textless{}", "<"))


@contextlib.contextmanager
def planted(path, repository, error):
    """Yields the path to audit. A PDF cannot be edited in place, so its page's characters are changed as they load."""
    if path.suffix == ".pdf":
        original, page = pdf_glyphs.characters, pages(path)[int(error["part"]) - 1]

        def characters(text_page):
            found = original(text_page)
            return list(changed(page, error)) if "".join(found) == page else found

        with mock.patch.object(pdf_glyphs, "characters", characters):
            yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "repository" / path.relative_to(repository)
        for source in repository.rglob("*.tex") if path.suffix == ".tex" else [path]:
            (target := Path(scratch) / "repository" / source.relative_to(repository)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(source, target)
        if path.suffix == ".tex":
            part = copy.parent / error["part"]
            part.write_text(changed(part.read_text(encoding="utf-8"), error), encoding="utf-8")
        else:
            _edit_word(path, copy, error)
        yield copy


def _edit_word(path, copy, error):
    xml = word_xml(path)
    characters = iter(changed("".join(RUN.findall(xml)), error))
    edited = RUN.sub(lambda run: "".join(next(characters) for _ in run[0]), xml)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, edited if name == "word/document.xml" else source.read(name))
