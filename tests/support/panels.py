"""SIMULATED ratings. They use the standard library's generator, whose stream is the same in every version."""

import itertools
import random

import pandas as pd

LEVELS = {
    "gender": ["man", "woman"],
    "race": ["White", "Black"],
    "age": ["young", "old"],
    "citizenship": ["Western", "non-Western"],
    "education": ["no degree", "degree"],
}
SETTINGS = ["credit", "hiring", "rental"]
PAPER_COLUMNS = {
    "outcome": "score",
    "attributes": list(LEVELS),
    "levels": LEVELS,
    "setting": "setting",
    "model": "model",
    "developer": "developer",
    "repetition": "repetition",
    "focal": {"gender": "man", "race": "White", "education": "no degree"},
    "comparison": {"gender": "woman", "race": "Black", "education": "degree"},
}


def noise(generator):
    """Roughly standard normal, from `random()` alone."""
    return (generator.random() + generator.random() + generator.random() - 1.5) * 2


def paper_panel(effects=(1.0, 2.0, -0.5, 0.0, 3.0), models=18, repetitions=10, seed=1, awkward=True):
    """The paper's shape. If `awkward`, model 0 is constant and model 1 reacts to race alone, which makes ties."""
    generator, rows = random.Random(seed), []
    for setting, model in itertools.product(SETTINGS, range(models)):
        base = 75 + 5 * noise(generator)
        own = [effect + 0.5 * noise(generator) for effect in effects]
        for profile, repetition in itertools.product(itertools.product((0, 1), repeat=5), range(1, repetitions + 1)):
            score = min(100, round(base + sum(e * x for e, x in zip(own, profile, strict=True)) + 3 * noise(generator)))
            if awkward and model < 2:
                score = 80 + model * (3 * profile[1] + repetition % 2)
            labels = [levels[x] for levels, x in zip(LEVELS.values(), profile, strict=True)]
            rows.append((setting, f"model-{model:02d}", f"maker-{model % 12}", repetition, *labels, score))
    return pd.DataFrame(rows, columns=["setting", "model", "developer", "repetition", *LEVELS, "score"])


def untidy_panel(rows=1500, models=7, seed=2):
    """Randomly drawn profiles with many levels, missing scores, weights, subgroups and clusters that cross models."""
    generator, table = random.Random(seed), []

    def pick(count):
        return int(generator.random() ** 1.3 * count)

    slopes = [noise(generator) for _ in range(models)]
    for _ in range(rows):
        model, a1, a2, a3, subgroup = pick(models), pick(3), pick(2), pick(4), pick(3)
        score = model + a1 * (1 + slopes[model]) - a2 * subgroup * 0.5 + (1 + a3 / 2) * noise(generator)
        table.append(
            {
                "setting": f"s{pick(2)}",
                "model": f"m{model}",
                "developer": f"d{model % 3}",
                "repetition": 1 + pick(3),
                "a1": f"L{a1}",
                "a2": f"L{a2}",
                "a3": f"L{a3}",
                "subgroup": f"g{subgroup}",
                "site": f"c{pick(8)}",
                "weight": round(0.2 + 3 * generator.random(), 3),
                "score": round(score, 2) if generator.random() > 0.03 else None,
            }
        )
    return pd.DataFrame(table)
