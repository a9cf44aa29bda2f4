"""Our answers in the shape of tests/parity/designs.R's, on SIMULATED tables. Run it to store R's again."""

import math
import random
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import evenhand as eh
from support.panels import noise, untidy_panel
from support.places import ROOT

STORED = ROOT / "tests/parity/designs.csv"


def tables():
    generator, crossed = random.Random(3), untidy_panel(rows=900).dropna()
    names, rows = [int(generator.random() * 12) for _ in range(len(crossed))], []
    crossed = crossed.assign(
        name=[f"n{n}" for n in names],
        score=crossed["score"] + [n % 5 * (a == "L1") for n, a in zip(names, crossed["a2"], strict=True)],
    )
    for task in range(40):
        appeal = [level + noise(generator) for level in range(3)]
        for turn in range(3):
            order = [(place + turn + task) % 3 for place in range(3)]
            best = max(order, key=lambda level: appeal[level] - 0.4 * order.index(level))
            rows += [(task, place, f"L{level}", int(level == best)) for place, level in enumerate(order, 1)]
    crossed["z"] = [round(1000 * (3 + noise(generator)), 1) for _ in range(len(crossed))]
    crossed["price"] = (crossed["score"] / 5 + crossed["z"] / 3000).map(math.exp).round(4)
    crossed["chance"] = crossed["price"] / (9 + crossed["price"])
    crossed["yes"] = [int(generator.random() < chance) for chance in crossed["chance"]]
    return {"crossed": crossed, "choices": pd.DataFrame(rows, columns=["task", "position", "a1", "score"])}


def run_r(out, *extra):
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables().items():
            table.to_csv(Path(folder) / f"{name}.csv", index=False)
        subprocess.run(["Rscript", ROOT / "tests/parity/designs.R", folder, out, *extra], check=True)
    return pd.read_csv(out)


def our_tables():
    crossed, choices = tables().values()
    columns, found = {"outcome": "score", "attributes": ["a1", "a2"]}, {}
    possible = crossed.query("not (a1 == 'L0' and a2 == 'L1')")
    for correction in ("paper", "fixest", "cregg", "cr2"):
        for ways in (2, 3):
            cluster = ["model", "site", "name"][:ways]
            found[f"{correction} {ways}"] = eh.amce(
                crossed, **columns, model="model", cluster=cluster, correction=correction
            )
        found[f"constrained {correction}"] = eh.amce(
            possible, **columns, model="model", constraints=["a1:a2"], correction=correction
        )
    slopes = {"attributes": ["a1", "z"], "numeric": ["z"], "model": "model"}
    for transform, outcome in {None: "price", "log": "price", "standardize": "price", "logit": "chance"}.items():
        found[f"slope {transform}"] = eh.amce(crossed, outcome, **slopes, transform=transform, correction="cr2")
    adjusted = {"covariates": ["z", "site"], "model": "model"}
    found["covariates"] = eh.amce(crossed, **columns, **adjusted)
    found["fixed models"] = eh.amce(crossed, **columns, **adjusted, fixed_models=True)
    found["matched"] = eh.amce(crossed, **columns, match="name")
    found["matched in models"] = eh.amce(crossed, **columns, match="site", model="model")
    for name, options in {
        "clustered": {},
        "HC3": {"fixed_models": True},
        "classical": {"fixed_models": True, "correction": "fixest"},
    }.items():
        found[f"logistic {name}"] = eh.amce(crossed, "yes", **slopes, transform="logit", **options)
    found["logistic CR2"] = eh.amce(crossed, "yes", **slopes, transform="logit", correction="cr2")
    found["one model by site"] = eh.model_effects(crossed, **columns, model="model", cluster="site").query(
        "model == 'm0'"
    )
    tasks = eh.prepare(choices, "score", ["a1"], task="task", position="position")
    return found | {
        "constrained HC3": eh.amce(possible, **columns, constraints=["a1:a2"]),
        "one model": eh.model_effects(crossed, **columns, model="model", stimuli=["site", "name"]).query(
            "model == 'm0'"
        ),
        "stimulus means": eh.stimulus_means(crossed, **columns, stimuli=["name"]),
        "choice": eh.amce(tasks),
        "choice means": eh.mm(tasks),
        "position": eh.position_effects(tasks),
        "order": eh.order_consistency(tasks),
    }


def differences(reference):
    ours = our_tables()
    return pd.Series(
        {
            (check, statistic): abs(ours[check][statistic].to_numpy() - rows["value"].to_numpy()).max()
            for (check, statistic), rows in reference.groupby(["check", "statistic"])
        }
    )


if __name__ == "__main__":
    print(differences(run_r(STORED)).to_string(float_format="{:.0e}".format))
