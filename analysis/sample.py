"""The models, and their ratings before any contrast."""

import pandas as pd

import evenhand as eh
from analysis.data import short, study

ratings = study.source.ratings
models, developers = len(ratings.model.levels), len(set(ratings.developers))
total = len(ratings.outcome)
repetitions = int(study["coverage"]["most_repeats"].max())
profiles = int(study["coverage"]["n"].max()) // repetitions
lowest_score, highest_score = ratings.layout.scale or (0, 0)

by_model = study["model_descriptives"].set_index("model")
echo_share = by_model["share_at_example"].mean()
valid = pd.Series((study.source.manifest or {})["valid_probability"])
least_valid = valid.idxmin()

table = pd.DataFrame(
    {
        "Model": by_model.index.map(short),
        "Developer": by_model.index.map(dict(zip(ratings.model.levels, ratings.developers, strict=True))),
        "Mean": by_model["mean"].map(lambda mean: eh.number(mean, 1)),
        "SD": by_model["sd"].map(lambda sd: eh.number(sd, 1)),
        "Equal to the example": by_model["share_at_example"].map(eh.percent),
        "Valid if left free": valid[by_model.index].map(lambda share: eh.percent(share, 1)),
    }
)
