"""The local back end beside one constrained `generate` call for each rating, on a few of the study's prompts."""

import functools
import gc

from harness import seconds

import evenhand
from evenhand.collection.backends.local_model import LocalModel
from evenhand.study.design import Design
from support.generation import ConstrainedSampler
from support.places import SHIPPED_DATA

study = evenhand.load_study(SHIPPED_DATA / "study.toml")
prompts, totals = Design(study).first_prompts("hiring", "baseline"), [0.0, 0.0]
for entry in study.models:
    model = LocalModel(entry.id, None, study.scale)
    read = functools.partial(model.distribution, prompts[0], 1.0, model.shared_opening(prompts))
    read()
    ours = seconds(read, runs=3) / study.repetitions
    del model, read
    gc.collect()
    sample = functools.partial(ConstrainedSampler(entry.id, study.scale).sample, prompts[0].user, 1)
    sample()
    theirs = seconds(sample, runs=3)
    del sample
    totals = [totals[0] + ours, totals[1] + theirs]
    print(f"{entry.id}: {ours:.3f} s a rating, generate {theirs:.2f} s, {theirs / ours:.1f}x", flush=True)
print(
    f"All five: {totals[1] / totals[0]:.1f}x; the study's 4,800 ratings take about {totals[0] * 960 / 60:.1f} minutes."
)
