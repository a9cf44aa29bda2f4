"""Each name's own mean beside its group's."""

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.tidy import stack
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import combine, representatives
from evenhand.tables.factors import Factor
from evenhand.tables.ratings import Ratings


def stimulus_columns(ratings: Ratings) -> list[Factor]:
    return [ratings.factors[name] for name in (*ratings.layout.stimuli, *ratings.layout.pools.values())]


def carried_attributes(ratings: Ratings, stimuli: Factor) -> list[Factor]:
    """The attributes whose level each stimulus fixes, as a name does gender."""
    return [f for f in ratings.attributes if combine([stimuli.codes, f.codes]).max() + 1 == len(stimuli.levels)]


@verb()
def stimulus_means(ratings: Ratings) -> pd.DataFrame:
    """The mean outcome of each row of a table of stimuli, or of each wording of a pool, beside its group's.

    Returns:
        `setting`, `table`, `stimulus`, the `group` of levels that it carries, `n`, `mean` and `group_mean`.

    Examples:
        >>> eh.stimulus_means(table, "score", ["gender"], stimuli=["name"])["mean"].round(6).tolist()
        [4.0, 6.0, 6.0, 8.0]
    """
    if not stimulus_columns(ratings):
        raise InputError("Name the columns that hold the stimuli, with --stimuli.")
    weight, blocks = np.ones(len(ratings.outcome)) if ratings.weights is None else ratings.weights, []
    for stimuli in stimulus_columns(ratings):
        carried = carried_attributes(ratings, stimuli)
        keys = [ratings.setting.codes, *(factor.codes for factor in carried)]
        group, own = combine(keys), combine([*keys, stimuli.codes])
        first = representatives(own)
        means = [np.bincount(codes, weight * ratings.outcome) / np.bincount(codes, weight) for codes in (own, group)]
        blocks.append(
            {
                "setting": [ratings.setting.levels[code] for code in ratings.setting.codes[first]],
                "table": stimuli.name,
                "stimulus": [stimuli.levels[code] for code in stimuli.codes[first]],
                "group": [" / ".join(f.levels[f.codes[row]] for f in carried) or "all" for row in first],
                "n": np.bincount(own),
                "mean": means[0],
                "group_mean": means[1][group[first]],
            }
        )
    return stack(blocks)
