"""Declined and unread replies, and what they could do to the effects."""

from evenhand.reporting.notes import (
    KIND_WORDS,
    changed_versions,
    clearest_pattern,
    explained_effects,
    missing_totals,
    uneven_rows,
)
from evenhand.reporting.prose import listing
from evenhand.reporting.writer import Writer, passage

_PATTERNS = {"p_level": "", "p_mixed": ", when the profiles differ in it", "p_order": ", in the order of its levels"}


@passage("declined")
def declined(w: Writer) -> str:
    shown, uneven = w.source.study.response.profiles if w.source.study else 1, uneven_rows(w.results)
    sentences = []
    for kind, rows in missing_totals(w.results).items():
        causes = [
            row["attribute"] + _PATTERNS[clearest_pattern(row)] for _, row in uneven[uneven["kind"] == kind].iterrows()
        ]
        finding = (
            f"differed detectably by {listing(causes, '; ')}"
            if causes
            else "did not differ detectably by any attribute"
        )
        count = w.count(f"{kind}/all", rows // shown)
        sentences.append(f"The number of answers that were {KIND_WORDS.get(kind, kind)} is {count}.")
        sentences.append(f"Their rate {w.word(f'{kind}/uneven', finding)}.")
    if w.has("bounds"):
        explained = explained_effects(w.results)
        verdict = f"the whole effect of {listing(explained)}" if explained else "no significant effect in full"
        sentences.append(
            "The effects leave out the rows with no answer. At their most extreme, those answers could explain "
            f"{w.word('bounds/explained', verdict)}."
        )
    return " ".join(sentences)


@passage("declined")
def declined_table(w: Writer) -> str:
    lines = (
        (
            row,
            [
                w.label(row["kind"]),
                w.contrast(row),
                w.cell(row, "asked", 0),
                w.cell(row, "count", 0),
                w.share(row, "share"),
                w.p(row),
            ],
        )
        for row in w.rows("missing_answers")
    )
    return w.table_by_setting(["Kind", "Level", "Asked", "Count", "Share", "*p*"], lines, [4, 7, 3, 3, 3, 3], 2)


@passage("bounds")
def bounds_table(w: Writer) -> str:
    lines = (
        (row, [w.contrast(row), w.cell(row, "estimate"), w.interval(row, "bound")]) for row in w.rows("effect_bounds")
    )
    return w.table_by_setting(["Level", "Effect", "Bounds"], lines, [7, 3, 6])


@passage("versions")
def versions(w: Writer) -> str:
    return (
        f"The served version of {listing(map(w.label, changed_versions(w.source)))} changed during collection, and "
        "the versions' answers are pooled here."
    )
