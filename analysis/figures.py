"""The original's three figures, drawn from our ratings."""

import pandas as pd

import evenhand as eh
from analysis import original
from analysis.data import cached, short, study
from analysis.groups import FOCAL


@cached
def groups() -> bytes:
    return eh.picture(eh.plot_groups(study["expected_group_means"], FOCAL))


@cached
def effects() -> bytes:
    sources = {
        "Expected scores": study["expected_amce_cr2"],
        "Drawn ratings": study["amce"],
        "Original": original.pooled,
    }
    table = pd.concat(rows.assign(source=name) for name, rows in sources.items())
    return eh.picture(eh.plot(table, series="source"))


@cached
def signs() -> bytes:
    own = study["model_effects"]
    return eh.picture(eh.plot_signs(own.assign(model=own["model"].map(short))))
