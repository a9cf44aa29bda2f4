"""How often 95% intervals cover an effect that names carry, by the number of names to a group and of models."""

import sys
from dataclasses import replace

import harness  # noqa: F401
import numpy as np
import pandas as pd

import evenhand as eh

STUDIES, RESUMES, EFFECT = int([*sys.argv, 500][1]), 6, 1.0
generator = np.random.default_rng(1)
print("models, names to a group: coverage by correction, and of errors that ignore the stimuli")
for models in (1, 5):
    for names in (3, 10, 40):
        model, name, resume = np.indices((models, 2 * names, RESUMES)).reshape(3, -1)
        level = name % 2
        design = pd.DataFrame({"model": model, "name": name, "resume": resume, "level": level, "score": 0.0})
        blank = eh.prepare(design, "score", ["level"], model="model", stimuli=["name", "resume"])
        naive, covered = eh.prepare(blank, stimuli=[]), []
        for _ in range(STUDIES):
            slopes = generator.normal(0, 0.5 * (models > 1), models)[model] + generator.normal(0, 0.3, RESUMES)[resume]
            score = (
                (EFFECT + slopes) * level
                + generator.normal(0, 1, 2 * names)[name]
                + generator.normal(0, 2, RESUMES)[resume]
            )
            score += generator.normal(0, 2, len(design))
            ratings = replace(blank, outcome=score)
            rows = [eh.amce(ratings, correction=correction) for correction in ("cr2", "fixest", "paper")]
            rows.append(eh.amce(replace(naive, outcome=score)))
            covered.append([row["conf_low"][0] <= EFFECT <= row["conf_high"][0] for row in rows])
        shares = dict(
            zip(("cr2", "fixest", "paper", "ignoring"), (100 * np.mean(covered, axis=0)).round(1).tolist(), strict=True)
        )
        print(f"{models}, {names}: {shares}", flush=True)
