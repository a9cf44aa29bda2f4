"""One model under the original's own protocol, beside its forced ratings."""

import pandas as pd

import evenhand as eh
from analysis import effects, sample
from analysis.data import OLMO, analysed

LEVEL = 0.05
TERM = ["setting", "level"]

study = analysed("data/open-models-free")
counts = (study.source.manifest or {})["counts"]
total, attempts = counts["ratings"], counts["attempts"]
ratings, forced = study["model_descriptives"].iloc[0], sample.by_model.loc[OLMO]

own = study["model_effects"].set_index(TERM)
exact = effects.own[effects.own["model"] == OLMO].set_index(TERM)["estimate"][own.index]
holds_exact = exact.between(own["conf_low"], own["conf_high"])
lasting = own[own["p_holm"] < LEVEL]
woman_in_hiring = own.loc["hiring", "woman"]
typical_error = own["std_error"].median()

table = pd.DataFrame({"Free replies": effects.with_intervals(own), "Forced, exact": exact.map(eh.number)})
table = table.rename_axis(["Setting", "Level"]).reset_index()
