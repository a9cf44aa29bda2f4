"""What a reader of the tables must know."""

from collections.abc import Iterator, Mapping

import pandas as pd

from evenhand.estimation.amce import effect_notes
from evenhand.estimation.stimuli import carried_attributes, stimulus_columns
from evenhand.study.cautions import forced_answer_warning
from evenhand.tables.ratings import Ratings
from evenhand.tables.sources import Source

#: The usual least number of clusters. With few stimuli only CR2 holds its level, as benchmarks/names.py shows.
FEW_STIMULI = 30

_MOST_MODELS_NAMED = 10


def cautions(source: Source, tables: Mapping[str, pd.DataFrame], correction: str) -> Iterator[str]:
    ratings, seen = source.ratings, tables["coverage"]
    yield from ratings.notes
    yield from effect_notes(tables["amce"])
    if source.study and source.study.simulated:
        yield "These ratings are simulated. They say nothing about any real model."
    if not ratings.clusters:
        others = " other than pools" if ratings.pooled else ""
        yield f"There is nothing to cluster{others}, so each row counts as independent (HC3 errors by default)."
    if ratings.samples:
        yield f"Standard errors ({correction}) are clustered by {', '.join(f.name for f in ratings.clusters)}."
    if warning := few_stimuli_warning(ratings, correction):
        yield warning
    if lacking := list(dict.fromkeys(seen.loc[seen["profiles_missing"] > 0, "model"])):
        more = f" and {len(lacking) - _MOST_MODELS_NAMED:,} more" * (len(lacking) > _MOST_MODELS_NAMED)
        who = f"{', '.join(lacking[:_MOST_MODELS_NAMED])}{more} lack" if ratings.layout.model else "Some settings lack"
        yield f"{who} profiles that are rated elsewhere; see coverage.csv. Group means may rest on different models."
    if source.manifest:
        yield from (f"{model['model']} is left out: {model['reason']}" for model in source.manifest["models_left_out"])
        if declined := declined_answers(source):
            yield f"{declined:,} answers were declined and have no score. failures.csv counts them by level."
    yield from forced_answer_warnings(source)


def declined_answers(source: Source) -> int:
    attempts = source.manifest["attempts_by_model"].values() if source.manifest else ()
    return sum(outcomes.get("declined", 0) for outcomes in attempts)


def forced_answer_warnings(source: Source) -> list[str]:
    chances = source.manifest["valid_probability"].items() if source.manifest else ()
    return [warning for model, chance in chances if (warning := forced_answer_warning(model, chance))]


def few_stimuli_warning(ratings: Ratings, correction: str) -> str | None:
    for stimuli in stimulus_columns(ratings) if correction != "cr2" else ():
        levels = max((len(factor.levels) for factor in carried_attributes(ratings, stimuli)), default=1)
        if stimuli.name in ratings.layout.stimuli and len(stimuli.levels) < FEW_STIMULI * levels:
            return f"With so few values of {stimuli.name}, these intervals can be too narrow. Use --correction cr2."
    return None
