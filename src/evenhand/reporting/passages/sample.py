"""The ratings before any contrast, and what is missing from them."""

import math

from evenhand.estimation.cautions import TOO_NARROW
from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.ledger import short_names
from evenhand.reporting.passages.design import example
from evenhand.reporting.prose import listing
from evenhand.reporting.writer import Writer, passage, table


@passage()
def means(w: Writer) -> str:
    rows = w.rows("descriptives")
    if w.unit != " points":
        return f"Its mean was {listing(w.cell(row, 'mean') + w.within(row['setting']) for row in rows)}."
    return (
        f"The mean rating was {listing(w.cell(row, 'mean') + w.within(row['setting']) for row in rows)}. "
        f"The share of ratings at the top of the scale was "
        f"{listing(w.share(row, 'share_at_top') + w.within(row['setting']) for row in rows)}."
    )


@passage("example")
def echoes(w: Writer) -> str:
    rows = sorted(w.rows("model_descriptives"), key=lambda row: row["share_at_example"])
    overall = sum(row["share_at_example"] * row["n"] for row in rows) / sum(row["n"] for row in rows)
    text = f"Of all ratings, {w.percent('sample/echo', overall)} equal the prompt's example of {example(w)}"
    if rows[0]["share_at_example"] < rows[-1]["share_at_example"]:
        names = short_names(w.ratings.model.levels)
        least, most = (
            f"{w.share(row, 'share_at_example')} for {w.word(f'sample/echo/{end}', names[row['model']])}"
            for end, row in (("least", rows[0]), ("most", rows[-1]))
        )
        text += f", from {least} to {most}"
    return text + "."


@passage("model")
def models_table(w: Writer) -> str:
    manifest, names = w.source.manifest or {}, short_names(w.ratings.model.levels)
    rows, developers = w.rows("model_descriptives"), dict(zip(names, w.ratings.developers, strict=True))
    text_columns = {"Model": 7}
    if w.ratings.layout.developer:
        text_columns["Developer"] = 4
    if "setting" in rows[0].cells:
        text_columns["Setting"] = 4
    header = [*text_columns, "Ratings", "Mean", "SD"]
    if w.has("example"):
        header.append("Equal to example")
    if w.has("local"):
        header.append("Valid if left free")
    if w.has("failures"):
        header += ["Failed attempts", "Of which refused"]
    lines = []
    for row in rows:
        texts = {
            "Model": names[row["model"]],
            "Developer": developers[row["model"]],
            "Setting": row.cells.get("setting", ""),
        }
        cells = [w.label(texts[name]) for name in text_columns]
        cells += [w.cell(row, "n", 0), w.cell(row, "mean"), w.cell(row, "sd")]
        if w.has("example"):
            cells.append(w.share(row, "share_at_example"))
        if w.has("local"):
            chance = manifest["valid_probability"][row["model"]]
            cells.append(
                w.percent(f"manifest/{row['model']}/valid_probability", math.nan if chance is None else chance)
            )
        if w.has("failures"):
            outcomes = manifest["attempts_by_model"][row["model"]]
            cells.append(
                w.count(
                    f"manifest/{row['model']}/failed",
                    sum(count for outcome, count in outcomes.items() if outcome not in ("rated", "declined", "unread")),
                )
            )
            cells.append(w.count(f"manifest/{row['model']}/refused", outcomes.get("refused", 0)))
        lines.append(cells)
    return table(header, lines, [text_columns.get(name, 3) for name in header], len(text_columns))


@passage("left_out")
def left_out(w: Writer) -> str:
    return "\n".join(
        f"- {w.label(entry['model'])} lacked {w.counted('left_out/' + entry['model'], entry['missing'], 'rating')}. "
        f"The recorded reason is: {w.label(entry['reason'])}"
        for entry in (w.source.manifest or {})["models_left_out"]
    )


@passage("failures")
def failures(w: Writer) -> str:
    rows = w.rows("failures")
    first = [row for row in rows if row["attribute"] == rows[0]["attribute"]]
    failed, refused = (w.count(f"failures/{kind}", sum(row[kind] for row in first)) for kind in ("failed", "refused"))
    text = f"In all, {failed} attempts gave no rating, of which refusals made up {refused}."
    for column, noun in (("p_failed", "failure"), ("p_refused", "refusal")):
        uneven = listing(dict.fromkeys(row["attribute"] for row in rows if row[column] < ALPHA))
        finding = f"differed detectably by {uneven}" if uneven else "did not differ detectably by any attribute"
        if all(math.isnan(row[column]) for row in rows):
            finding = "could not be tested"
        text += f" The {noun} rate of first attempts {w.word(f'failures/{column}', finding)}."
    return text


@passage("failures")
def failures_table(w: Writer) -> str:
    lines = (
        [
            w.contrast(row),
            *(w.cell(row, name, 0) for name in ("attempts", "failed", "refused")),
            w.p(row, "p_failed"),
            w.p(row, "p_refused"),
        ]
        for row in w.rows("failures")
    )
    return table(
        ["Level", "Attempts", "Failed", "Refused", "*p*, failed", "*p*, refused"], lines, [7, 3, 3, 3, 3, 3], 1
    )


@passage("notes")
def gaps_in_data(w: Writer) -> str:
    sentences = [
        f"We dropped {w.counted(f'dropped/{column}', count, 'row')} with no {w.label(column)}."
        for column, count in w.ratings.dropped.items()
    ]
    sentences += [w.label(note) for note in w.ratings.notes if not note.startswith("Dropped")]
    if lacking := dict.fromkeys(row["model"] for row in w.rows("coverage") if row["profiles_missing"]):
        where = f"for {listing(map(w.label, lacking))}" if w.has("model") else "in some settings"
        sentences.append(f"Some profiles have no rating {where}, and the table is analysed as it is.")
    if lost := [w.effect_name(row) for row in w.rows("amce") if math.isnan(row["estimate"])]:
        sentences.append(f"The design cannot identify the effect of {listing(lost, '; ')}.")
    notes: dict[str, list[str]] = {}
    for row in w.rows("amce"):
        if row["note"] and not (w.has("narrow") and row["note"] == TOO_NARROW) and not math.isnan(row["estimate"]):
            notes.setdefault(row["note"], []).append(w.effect_name(row))
    for note, names in notes.items():
        subject = "every effect" if len(names) == len(w.results["amce"]) else listing(names, "; ")
        sentences.append(f"A note applies to {subject} ({w.label(note)}).")
    if "group_means" not in w.results and not w.ratings.terms.is_slope.all():
        sentences.append("The attributes form too many groups to list, so group means are left out.")
    return " ".join(sentences)
