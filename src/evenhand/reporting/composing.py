"""From results to everything that the manuscript shows."""

import importlib
import pkgutil

from evenhand.chupilkin.published import has_original_design
from evenhand.reporting import passages
from evenhand.reporting.ledger import Paper, short_names
from evenhand.reporting.writer import PASSAGES, Writer
from evenhand.reporting.results import Results, compute, example_of
from evenhand.tables.sources import load_source
from evenhand.tables.spec import DataSpec

#: Below this, the coverage benchmark shows normal intervals to be clearly too narrow.
FEW_CLUSTERS = 30


def analyse_for_paper(spec: DataSpec, *, check: bool = True) -> tuple[Results, Results | None]:
    """The main results, and those of whichever dataset has variants or controls."""
    results = compute(load_source(spec), check=check)
    edits = compute(load_source(DataSpec(spec.controls)), check=check) if spec.controls else results
    return results, edits if "effects_against_controls" in edits else None


def compose(results: Results, edits: Results | None) -> Paper:
    holding = {name: bool(holds) for name, holds in _conditions(results, edits).items()}
    paper = Paper(results.source.sha256, edits.source.sha256 if edits else None, holding, _names(results, edits))
    writer = Writer(results, edits, paper)
    for module in pkgutil.iter_modules(passages.__path__):
        importlib.import_module(f"{passages.__name__}.{module.name}")
    for name, (write, conditions) in sorted(PASSAGES.items()):
        if all(map(writer.has, conditions)):
            writer.current = f"{write.__module__}.{name}"
            paper.passages[name] = write(writer)
    return paper


def _names(results: Results, edits: Results | None) -> dict[str, list[str]]:
    ratings = results.source.ratings
    subjects = [level for factor in ratings.attributes for level in factor.levels]
    subjects += short_names(ratings.model.levels).values() if ratings.layout.model else []
    subjects += edits.source.study.edits if edits and edits.source.study else []
    return {"subject": subjects, "setting": ratings.setting.levels if ratings.layout.setting else []}


def _conditions(results: Results, edits: Results | None) -> dict[str, object]:
    source = results.source
    study, manifest, ratings = source.study, source.manifest, source.ratings
    backends = (
        {model.backend for model in study.models if model.id in ratings.model.levels} if study and manifest else set()
    )
    return {
        "replication": has_original_design(results),
        "study": study,
        "frozen": manifest,
        "simulated": study and study.simulated,
        "notes": ratings.notes
        or results["coverage"]["profiles_missing"].any()
        or results["amce"]["estimate"].isna().any(),
        "local": "local" in backends,
        "hosted": backends - {"local"},
        "model": ratings.layout.model,
        "several_models": len(ratings.model.levels) > 1,
        "clusters": len(ratings.cluster.levels) > 1,
        "few_clusters": 1 < len(ratings.cluster.levels) < FEW_CLUSTERS,
        "bootstrap": "wild_bootstrap" in results,
        # The groups of a lone attribute are its levels, which the effects already compare.
        "groups": "group_means" in results and (ratings.layout.focal or len(results["group_means"].columns) > 4),
        "focal": "focal_ranks" in results,
        "gap": "gap" in results and results["gap"]["estimate"].notna().any(),
        "expected": "expected_amce" in results,
        "edits": edits,
        "variants": edits and "variant_effects" in edits,
        "controls": edits and "control_shifts" in edits,
        "failures": "failures" in results and results["failures"]["failed"].any(),
        "left_out": manifest and manifest["models_left_out"],
        "pools": study and study.pooled_attributes,
        "example": example_of(source) is not None and "model_descriptives" in results,
    }
