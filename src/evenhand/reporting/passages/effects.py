"""The pooled effects, and each model's own."""

import math
import statistics
from collections.abc import Sequence

from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.ledger import short_names
from evenhand.reporting.passages.design import alpha, confidence, sample
from evenhand.reporting.prose import listing
from evenhand.reporting.writer import MISSING, Row, Writer, excludes_zero, passage

_MOST_TERMS_DESCRIBED = 8


def leading(w: Writer) -> list[Row]:
    """The effects that sentences quote: CR2's, where the chosen correction's intervals are too narrow."""
    return w.rows("amce_cr2" if w.has("narrow") else "amce")


def estimated(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if not math.isnan(row["estimate"])]


def out_of(w: Writer, key: str, flags: Sequence[bool]) -> str:
    """For example "3 of the 15"."""
    if len(flags) > 1 and all(flags):
        return f"all {w.count(f'{key}/of', len(flags))}"
    return f"{w.tally(key, sum(map(bool, flags)))} of the {w.count(f'{key}/of', len(flags))}"


def largest(w: Writer, rows: Sequence[Row], noun: str) -> str:
    row = max(estimated(rows), key=w.size, default=None)
    if row is None or row["estimate"] == 0:
        return f"{w.word(f'{noun}/none', 'No')} {noun} differs from zero."
    subject = f"largest {noun}" if len(rows) > 1 else noun
    if w.ratings.scales_differ:
        subject += ", for its setting's scale,"
    return f"The {subject} is for {w.effect_name(row)}, where {w.outcome_was} {w.compared(row)}."


@passage()
def effects_summary(w: Writer) -> str:
    rows, noun = estimated(leading(w)), "pooled effect" if w.has("several_models") else "effect"
    tested = [row for row in rows if not math.isnan(row["conf_low"])]
    if not tested:
        return f"No {noun} could be tested. {largest(w, rows, noun)}"
    clear = [*map(excludes_zero, tested)]
    if len(tested) == 1:
        verdict = w.word("effects/excluding_zero", "excludes" if clear[0] else "includes")
        return f"{largest(w, rows, noun)} The {confidence(w)} interval {verdict} zero."
    text = f"The {confidence(w)} interval excludes zero for {out_of(w, 'effects/excluding_zero', clear)} {noun}s"
    if any(clear) and w.has("strict"):
        strict = w.tally("effects/after_holm", sum(row["p_holm"] < ALPHA for row in w.rows("amce_cr2")))
        corrected = (
            "a small-sample correction and " if w.has("clusters") and not (w.has("cr2") or w.has("narrow")) else ""
        )
        text += f"; after {corrected}Holm's adjustment, significance remains for {strict}"
    return f"{text}. {largest(w, rows, noun)}"


@passage()
def abstract(w: Writer) -> str:
    caution = "These ratings are simulated. " if w.has("simulated") else ""
    return f"{caution}{sample(w)} {effects_summary(w)}"


@passage()
def effects_in_words(w: Writer) -> str:
    by_term: dict[tuple[str, str], list[Row]] = {}
    for row in estimated(leading(w)):
        by_term.setdefault((row["attribute"], row["level"]), []).append(row)
    terms, opening = list(by_term.values()), ""
    if len(terms) > _MOST_TERMS_DESCRIBED:
        terms = sorted(terms, key=lambda rows: -max(map(w.size, rows)))[:5]
        opening = f"These are the {w.counted('effects/described', len(terms))} contrasts of greatest size.\n\n"
    return opening + "\n".join(f"- {_describe_term(w, rows)}" for rows in terms)


def _describe_term(w: Writer, rows: list[Row]) -> str:
    first = rows[0]
    parts = listing(w.compared(row, w.within(row["setting"])) for row in rows)
    attribute = f" ({w.label(first['attribute'])})" if first["reference"] else ""
    text = f"For {w.term_name(first)}{attribute}, {w.outcome_was} {parts}."
    return text + w.zero_verdict(f"{first.key}/excludes_zero", rows)


@passage()
def effects_alt(w: Writer) -> str:
    return f"Dot-and-whisker plot of each level's effect against its reference. {effects_summary(w)}"


@passage()
def effects_table(w: Writer) -> str:
    return _table(w, "", "amce")


def _table(w: Writer, prefix: str, name: str) -> str:
    header, widths = ["Level", "Effect", "Interval", "*p*"], [7, 3, 6, 3]
    rows = w.rows(prefix + name)
    lines = [[w.contrast(row), w.cell(row, "estimate"), w.interval(row), w.p(row)] for row in rows]
    if w.has("narrow") and not prefix:
        header, widths = [*header, "CR2 interval", "CR2 *p*"], [*widths, 6, 3]
        for line, strict in zip(lines, w.rows("amce_cr2"), strict=True):
            line += [w.interval(strict), w.p(strict)]
    if w.has("several_models"):
        header, widths = [*header, "Models above", "Models below"], [*widths, 3, 3]
        for line, signs in zip(lines, w.rows(f"{prefix}sign_counts"), strict=False):
            for sign in ("positive", "negative"):
                significant = "" if prefix else f" ({w.cell(signs, f'significant_{sign}', 0)})"
                line.append(w.cell(signs, sign, 0) + significant)
    return w.table_by_setting(header, zip(rows, lines, strict=True), widths)


@passage("several_models")
def signs(w: Writer) -> str:
    rows = estimated(w.rows("model_effects"))
    estimates = [row["estimate"] for row in rows]
    tests = {"positive": lambda x: x > 0, "negative": lambda x: x < 0, "zero": lambda x: x == 0}
    counts = {name: w.tally(f"signs/{name}", sum(map(test, estimates))) for name, test in tests.items()}
    significant = listing(
        out_of(w, f"signs/{setting}/significant", [row["p_value"] < ALPHA for row in rows if row["setting"] == setting])
        + f" contrasts{w.within(setting)}"
        for setting in w.settings
    )
    holm, bh = (w.tally(f"signs/{column}", sum(row[column] < ALPHA for row in rows)) for column in ("p_holm", "p_bh"))
    found = listing(f"{name} for {count}" for name, count in counts.items() if any(map(tests[name], estimates)))
    text = f"Of the {w.count('signs/all', len(rows))} per-model effects, the sign is {found}."
    if not any(row["p_value"] < ALPHA for row in rows):
        return f"{text} {w.word('signs/significant', 'None is')} significant."
    return (
        f"{text} At an unadjusted level of {alpha(w)}, the test rejects in {significant}. "
        f"With all these tests as a family, Holm's adjustment leaves {holm} and Benjamini and Hochberg's leaves {bh}."
    )


@passage("several_models")
def dissent(w: Writer) -> str:
    pooled = {(row["setting"], row["attribute"], row["level"]): row["estimate"] for row in w.rows("amce")}
    opposed = [
        row
        for row in w.rows("model_effects")
        if row["p_value"] < ALPHA and row["estimate"] * pooled[row["setting"], row["attribute"], row["level"]] < 0
    ]
    text = (
        "The number of significant per-model effects that oppose the pooled sign is "
        f"{w.count('signs/opposed', len(opposed))}."
    )
    if opposed:
        row = min(opposed, key=lambda row: row["p_value"])
        model = w.word("signs/opposed/model", short_names(w.ratings.model.levels)[row["model"]])
        text += f" The clearest is from {model}, whose ratings for {w.effect_name(row)} were {w.difference(row)}."
    return text


@passage("several_models")
def signs_alt(w: Writer) -> str:
    return f"Grid of upward and downward triangles, one for each model and effect. {signs(w)}"


@passage("expected")
def expected_summary(w: Writer) -> str:
    own, pooled = estimated(w.rows("expected_model_effects")), estimated(w.rows("expected_amce_cr2"))
    is_exact = w.source.expected is not None and w.source.expected.is_exact
    text = "Expected scores " + (
        "carry no sampling noise." if is_exact else "follow sampled reasoning here, and carry its noise."
    )
    if own and not (w.ratings.scales_differ or w.ratings.terms.is_slope.any()):
        sizes = sorted(abs(row["estimate"]) for row in own)
        median = w.number("expected/median", statistics.median(sizes), own[0].digits)
        text += (
            f" In them, a model's effects have a median size of {median}{w.unit} "
            f"and a maximum of {w.number('expected/maximum', sizes[-1], own[0].digits)}{w.unit}."
        )
    if not all(math.isnan(row["conf_low"]) for row in pooled):
        clear = out_of(w, "expected/excluding_zero", [*map(excludes_zero, pooled)])
        text += (
            f" {'Pooled over models, the' if w.has('several_models') else 'The'} *t* "
            f"interval excludes zero for {clear} expected-score effects."
        )
    return text


@passage("expected")
def expected_against_sampled(w: Writer) -> str:
    sampled = {row.key: row for row in w.rows("model_effects")}
    pairs = [(row, sampled[row.key.removeprefix("expected_")]) for row in estimated(w.rows("expected_model_effects"))]
    agree = out_of(w, "expected/same_sign", [exact["estimate"] * drawn["estimate"] > 0 for exact, drawn in pairs])
    error = statistics.median([e for _, drawn in pairs if not math.isnan(e := drawn["std_error"])] or [math.nan])
    return (
        "Estimated from its drawn ratings instead, a model's effects have a median standard error of "
        f"{w.number('expected/noise', error)} points, "
        f"and they share the exact effect's sign in {agree} cases. "
        f"{largest(w, w.rows('expected_amce_cr2'), 'expected-score effect')}"
    )


@passage("expected")
def expected_table(w: Writer) -> str:
    return _table(w, "expected_", "amce_cr2")


@passage("expected", "several_models")
def expected_models_table(w: Writer) -> str:
    names = short_names(w.ratings.model.levels)
    own = w.rows("expected_model_effects")
    models = list(dict.fromkeys(row["model"] for row in own))
    cells = {(row["setting"], row["attribute"], row["level"], row["model"]): w.cell(row, "estimate") for row in own}
    lines = (
        (
            row,
            [
                w.contrast(row),
                *(cells.get((row["setting"], row["attribute"], row["level"], m), MISSING) for m in models),
            ],
        )
        for row in w.rows("expected_amce")
    )
    return w.table_by_setting(["Level", *(w.label(names[m]) for m in models)], lines, [7, *[4] * len(models)])
