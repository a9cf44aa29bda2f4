"""Collect this paper's datasets, or those that are named. Run from the repository's root, with the `local` extra.

A complete dataset is left as it is, so to collect one again, first move it out of data/.
"""

import sys

import evenhand

DATASETS = ("open-models", "follow-up-names", "follow-up-choice", "open-models-controls")

for name in sys.argv[1:] or DATASETS:
    status = evenhand.collect(f"collection/{name}.toml", f"data/{name}", listener=evenhand.Listener(notice=print))
    if not status.complete:
        sys.exit(f"{name} is incomplete. Run this again to go on.")
    print(f"{name}: {sum(model.rated for model in status.models):,} answers", flush=True)
