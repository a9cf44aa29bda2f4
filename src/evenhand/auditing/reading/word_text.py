"""The text of a Word document as it reads with its tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from evenhand._errors import InputError
from evenhand.auditing.reading.scripts import raised

MAX_XML_BYTES = 50_000_000

_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_UNSEEN = {"del", "moveFrom", "oMathPara", "Fallback", "pPr"}
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def word_text(data: bytes, math: bool) -> str:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [archive.getinfo(name) for name in _PARTS if name == _PARTS[0] or name in archive.namelist()]
            if sum(part.file_size for part in parts) > MAX_XML_BYTES:
                raise InputError(f"its text unpacks to over {MAX_XML_BYTES:,} bytes. Audit the article alone.")
            roots = [etree.fromstring(archive.read(part), parser) for part in parts]
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, etree.XMLSyntaxError) as error:
        raise InputError("it is damaged, or is not a Word document. Open it in Word and save it again.") from error
    text = "".join(piece for root in roots for piece in _pieces(root, "\n", math))
    return re.sub(r" *\t *", "\t", text).replace("\t\n", "\n")


def _pieces(element: Any, paragraph_end: str, math: bool) -> Iterator[str]:
    name = etree.QName(element).localname if isinstance(element.tag, str) else "Fallback"
    if name in _UNSEEN or (name == "r" and _is_hidden(element)) or element.find("{*}trPr/{*}del") is not None:
        return
    if name == "oMath" and not math:
        return
    if name == "sup" or (name == "r" and element.find("{*}rPr/{*}vertAlign") is not None and _is_raised(element)):
        yield raised("".join(part.text or "" for part in element.iter("{*}t")))
        return
    yield element.text or "" if name == "t" else _CHARACTERS.get(name, "")
    # A formula's brackets are a property of what they enclose.
    yield "(" * (name == "d")
    # A table of one column is a frame around a figure or a table, and its paragraphs stay apart.
    is_row = name == "tr" and len(element.findall("{*}tc")) > 1
    for child in element:
        yield from _pieces(child, " " if is_row else paragraph_end, math)
        if is_row and child.tag.endswith("}tc"):
            span = "".join(child.xpath("*/*[local-name() = 'gridSpan']/@*"))
            yield "\t" * (min(int(span), 50) if span.isdecimal() else 1)
    yield ")" * (name == "d")
    if is_row:
        yield "\n"
    elif name == "p" and element.find("{*}pPr/{*}rPr/{*}del") is None:
        yield paragraph_end


def _is_raised(run: Any) -> bool:
    return "superscript" in run.find("{*}rPr/{*}vertAlign").attrib.values()


def _is_hidden(run: Any) -> bool:
    flag = run.find("{*}rPr/{*}vanish")
    return flag is not None and not {"0", "false", "off"} & set(flag.attrib.values())
