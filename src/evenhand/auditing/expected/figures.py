"""The figures that a source draws, against those of a copy."""

from collections.abc import Iterator

from evenhand.auditing.document import Place
from evenhand.auditing.findings import Finding, Status
from evenhand.auditing.reading.images import Figure, look_alike


def compare_figures(drawn: list[Figure], shown: list[Figure] | None, *, excerpt: bool) -> Iterator[Finding]:
    """Each figure of the source must be in the copy, in order. Other images, such as a journal's logo, may be too."""
    start = 0
    for number, figure in enumerate((figure for figure in drawn if figure.content), 1):
        status: Status = "unchecked"
        note: str | None = "Only Word and HTML figures are compared."
        if shown is not None:
            match = next((i for i in range(start, len(shown)) if look_alike(figure.content, shown[i].content)), None)
            if match is not None:
                start, status, note = match + 1, "matching", None
            else:
                is_missing = sum(bool(each.content) for each in shown) < len(drawn)
                status = "differing" if not is_missing else "absent" if excerpt else "dropped"
                note = "No image at this place is the one that the source draws now."
        yield Finding(status, "figure", figure.name, key="figure", note=note, place=Place(figure=number))
