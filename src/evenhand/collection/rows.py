"""ratings.csv, as it follows from the raw records."""

from collections.abc import Iterator

from evenhand.collection.tally import Tally
from evenhand.study.text import guard_cell, printable


def rating_rows(tally: Tally) -> Iterator[list[str]]:
    """The header, and a row for each profile shown to a model that has every answer. A declined one has no score."""
    design, study, response = tally.design, tally.design.study, tally.design.study.response
    models = [model for model in study.models if not tally.missing(model.label)]
    pooled, is_exact = study.pooled_attributes, response.logprobs or any(model.is_local for model in models)
    with_validity = is_exact and (response.logprobs or response.is_decision)
    header = [
        *("setting", "model", "developer", "repetition", *study.attributes, "score", "prompt_sha256"),
        *["expected_score"] * is_exact,
        *["valid_probability"] * with_validity,
        *["variant"] * bool(study.edits),
        *(f"{name}_wording" for name in pooled),
        *["task"] * study.has_tasks,
        *["position"] * bool(response.options),
        *study.tables,
        *response.keep,
    ]
    yield list(map(guard_cell, header))
    makers = [(tally.models[model.label].ratings, guard_cell(model.label), guard_cell(model.maker)) for model in models]
    for slot in design.slots():
        setting, digest, shown = guard_cell(slot.setting), design.prompt(slot).sha256, []
        for position, ((profile, rows), wordings) in enumerate(design.shown(slot), 1):
            tail = [slot.variant] * bool(study.edits) + [wordings[name] for name in pooled]
            tail += [str(slot.task)] * bool(slot.task) + [str(position)] * bool(response.options) + list(rows)
            shown.append((list(map(guard_cell, profile)), list(map(guard_cell, tail))))
        for ratings, model, maker in makers:
            rating = ratings[slot]
            scores = None if rating.score is None else tally.kind.outcomes(rating.score)
            kept = [guard_cell(printable(text)) for text in rating.kept] or [""] * len(response.keep)
            for index, (levels, tail) in enumerate(shown):
                yield [
                    *(setting, model, maker, str(slot.repetition), *levels),
                    *(str(scores[index]) if scores else "", digest),
                    *[repr(rating.expected[index]) if rating.expected else ""] * is_exact,
                    *[repr(rating.valid_probability) if rating.expected else ""] * with_validity,
                    *tail,
                    *kept,
                ]
