"""`claims`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand._data import quantities_of
from evenhand._errors import InputError
from evenhand.auditing.printed.numbers import read_sentences
from evenhand.auditing.reading.documents import read_document

if TYPE_CHECKING:
    import pandas as pd


def claims(document: str | Path, data: str | Path, out: str | Path | None = None, **options: Any) -> "pd.DataFrame":
    """Draft a row for each of a document's numbers, with the quantity that its words, and never its value, point to.

    Args:
        document: A PDF, Word, HTML, Markdown, LaTeX or text file.
        data: A frozen dataset's directory, or a table.
        out: The CSV file to write. One that exists is refused, since it may hold corrections.
        options: They describe a table, as for `analyze`.

    Returns:
        `printed`; the `quantity`, or else `candidates` for it; `sign`, which is "reversed" where the text prints the
        opposite; and the `sentence`, the number's `place` in it and the sentence's `occurrence` among its like.

    Examples:
        >>> _ = Path("draft.txt").write_text("In hiring, women were rated 0.37 points higher than men.")
        >>> eh.claims("draft.txt", "data/open-models")["quantity"][0]
        'effect/hiring/gender/woman/estimate'
    """
    from evenhand.auditing.recomputing.drafting import Drafter
    from evenhand.auditing.recomputing.sheet import claims_table
    from evenhand.tables.export import csv_text

    if out is not None and Path(out).exists():
        raise InputError(f"{out} already exists, and may hold your corrections. Give --out another name.")
    sentences = read_sentences(read_document(Path(document), math=True))
    table = claims_table(Drafter(quantities_of(data, **options)).draft(sentences), sentences)
    if out is not None:
        Path(out).parent.mkdir(parents=True, exist_ok=True)
        # Excel reads UTF-8 only after a byte-order mark.
        Path(out).write_bytes(csv_text(table).encode("utf-8-sig"))
    return table
