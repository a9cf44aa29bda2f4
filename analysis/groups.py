"""Where White men without a degree stand among the groups."""

import pandas as pd

import evenhand as eh
from analysis.data import GRANITE, LARGEST, study

FOCAL = study.source.ratings.layout.focal

means = study["expected_group_means"]
bottom = means.loc[means.groupby("setting")["mean"].idxmin()].set_index("setting")
focal_is_bottom = (bottom[list(FOCAL)] == pd.Series(FOCAL)).all(axis=1)
#: In each setting, by how much the best group without a degree trails the worst with one.
degree_split = means.groupby("setting")[["education", "mean"]].apply(
    lambda rows: rows.query("education == 'degree'")["mean"].min() - rows.query("education != 'degree'")["mean"].max()
)

ranks = eh.rank_counts(study["expected_focal_ranks"]).sum(numeric_only=True)
lowest_test = study["expected_lowest_test"]

parts = study["expected_gap"]
gaps = parts.query("part == 'gap'").set_index("setting")
drawn_gaps = study["gap"].query("part == 'gap'").set_index("setting")
education_share = parts.query("attribute == 'education'")["estimate"].sum() / gaps["estimate"].sum()

own_means = study["expected_model_group_means"].set_index([*FOCAL, "model", "setting"])["mean"].sort_index()
own_gaps = own_means.loc["woman", "Black", "degree"] - own_means.loc[tuple(FOCAL.values())]
largest_gaps, granite_gaps = own_gaps[LARGEST], own_gaps[GRANITE]
granite_ranks = study["expected_focal_ranks"].set_index(["model", "setting"])["rank"][GRANITE]
