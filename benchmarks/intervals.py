"""How often each 95% interval covers the true effect, by number of clusters. Seeded."""

import itertools

import harness  # noqa: F401
import numpy as np
import pandas as pd

import evenhand as eh

STUDIES, EFFECT, BETWEEN, WITHIN = 1_000, 1.0, 1.0, 3.0


def simulate(generator, models, uneven):
    """Each study is a setting, so that one call analyses them all. Uneven models have 1 to 16 repetitions."""
    repetitions = np.geomspace(1, 16, models).round().astype(int) if uneven else np.full(models, 4)
    rows = [
        (m, a, b) for m in range(models) for a, b, _ in itertools.product((0, 1), (0, 1), range(2 * repetitions[m]))
    ]
    frame = pd.DataFrame(np.tile(rows, (STUDIES, 1)), columns=["model", "a", "b"])
    frame["study"] = np.repeat(np.arange(STUDIES), len(rows))
    own = generator.normal(EFFECT, BETWEEN, (STUDIES, models))[frame["study"], frame["model"]]
    frame["score"] = own * frame["a"] + generator.normal(0, WITHIN, len(frame))
    return eh.prepare(frame, "score", ["a", "b"], setting="study", model="model")


METHODS = {
    "paper": eh.amce,
    "cregg": lambda ratings: eh.amce(ratings, correction="cregg"),
    "fixest": lambda ratings: eh.amce(ratings, correction="fixest"),
    "CR2": lambda ratings: eh.amce(ratings, correction="cr2"),
    "t over models": eh.equal_weights,
    "wild bootstrap": lambda ratings: eh.wild_bootstrap(ratings, draws=999),
    "prediction": lambda ratings: eh.heterogeneity(ratings).rename(columns=lambda c: c.replace("prediction", "conf")),
}

generator, results = np.random.default_rng(1), {}
for uneven, models in itertools.product((False, True), (5, 12, 18)):
    ratings = simulate(generator, models, uneven)
    column = results[f"{'uneven' if uneven else 'balanced'} {models}"] = {}
    for name, method in METHODS.items():
        table = method(ratings).query("attribute == 'a'")
        truth = generator.normal(EFFECT, BETWEEN, STUDIES) if name == "prediction" else EFFECT
        column[name] = 100 * ((table["conf_low"] <= truth) & (truth <= table["conf_high"])).mean()
print(pd.DataFrame(results).round(1).to_string())
