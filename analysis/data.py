"""The frozen datasets, verified and analysed. Every other file starts from these."""

from pathlib import Path

import evenhand as eh

cached = eh.cached("data", Path(__file__).parent)
analysed = cached(eh.analyze)

study = analysed("data/open-models")
edits = analysed("data/open-models-controls")

SETTINGS = study.source.ratings.setting.levels
#: The largest model, which is also the one that the follow-up asks.
STRONGEST = "HuggingFaceTB/SmolLM3-3B"


def named(models: list[str]) -> str:
    return eh.listing(sorted(map(short, models)))


def short(model: str) -> str:
    return model.rpartition("/")[2].removesuffix("-Instruct").replace("-0425", "")
