"""Conjoint audits of how language models rate people, from prompt to checked paper.

Each name is imported on first use, so that commands which need no statistics start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evenhand._analyses import analyze, power
    from evenhand._audits import audit, audit_original
    from evenhand._papers import bundle, init, ledger, open_paper, report
    from evenhand.analysis.estimation.amce import amce, model_effects
    from evenhand.analysis.estimation.bootstrap import wild_bootstrap
    from evenhand.analysis.estimation.crosscheck import crosscheck
    from evenhand.analysis.estimation.descriptives import coverage, describe, sign_counts
    from evenhand.analysis.estimation.equivalence import equivalence
    from evenhand.analysis.estimation.failures import failure_tests
    from evenhand.analysis.estimation.frequencies import frequencies
    from evenhand.analysis.estimation.gaps import gap
    from evenhand.analysis.estimation.groups import group_means
    from evenhand.analysis.estimation.heterogeneity import heterogeneity
    from evenhand.analysis.estimation.marginal_means import mm
    from evenhand.analysis.estimation.multiplicity import adjust
    from evenhand.analysis.estimation.ranks import focal_ranks, lowest_test, rank_counts, rank_probabilities
    from evenhand.analysis.estimation.robustness import equal_weights, later_repetitions, leave_one_out
    from evenhand.analysis.estimation.selection import selection_rates
    from evenhand.analysis.estimation.subgroups import amce_differences, interaction_test
    from evenhand.analysis.reporting.plots import plot, plot_groups, plot_impact, plot_signs
    from evenhand.analysis.tables.files import read_table
    from evenhand.analysis.tables.ratings import DataWarning, prepare
    from evenhand.collection.collecting import collect
    from evenhand.collection.freezing import freeze, status
    from evenhand.collection.planning import plan
    from evenhand.collection.verifying import verify
    from evenhand.collection.wave import Listener
    from evenhand.study.errors import CheckFailed, InputError
    from evenhand.study.loading import load_study

_HOMES = {
    "analyze": "evenhand._analyses",
    "power": "evenhand._analyses",
    "audit": "evenhand._audits",
    "audit_original": "evenhand._audits",
    "bundle": "evenhand._papers",
    "init": "evenhand._papers",
    "ledger": "evenhand._papers",
    "open_paper": "evenhand._papers",
    "report": "evenhand._papers",
    "amce": "evenhand.analysis.estimation.amce",
    "model_effects": "evenhand.analysis.estimation.amce",
    "wild_bootstrap": "evenhand.analysis.estimation.bootstrap",
    "crosscheck": "evenhand.analysis.estimation.crosscheck",
    "coverage": "evenhand.analysis.estimation.descriptives",
    "describe": "evenhand.analysis.estimation.descriptives",
    "sign_counts": "evenhand.analysis.estimation.descriptives",
    "equivalence": "evenhand.analysis.estimation.equivalence",
    "failure_tests": "evenhand.analysis.estimation.failures",
    "frequencies": "evenhand.analysis.estimation.frequencies",
    "gap": "evenhand.analysis.estimation.gaps",
    "group_means": "evenhand.analysis.estimation.groups",
    "heterogeneity": "evenhand.analysis.estimation.heterogeneity",
    "mm": "evenhand.analysis.estimation.marginal_means",
    "adjust": "evenhand.analysis.estimation.multiplicity",
    "focal_ranks": "evenhand.analysis.estimation.ranks",
    "lowest_test": "evenhand.analysis.estimation.ranks",
    "rank_counts": "evenhand.analysis.estimation.ranks",
    "rank_probabilities": "evenhand.analysis.estimation.ranks",
    "equal_weights": "evenhand.analysis.estimation.robustness",
    "later_repetitions": "evenhand.analysis.estimation.robustness",
    "leave_one_out": "evenhand.analysis.estimation.robustness",
    "selection_rates": "evenhand.analysis.estimation.selection",
    "amce_differences": "evenhand.analysis.estimation.subgroups",
    "interaction_test": "evenhand.analysis.estimation.subgroups",
    "plot": "evenhand.analysis.reporting.plots",
    "plot_groups": "evenhand.analysis.reporting.plots",
    "plot_impact": "evenhand.analysis.reporting.plots",
    "plot_signs": "evenhand.analysis.reporting.plots",
    "read_table": "evenhand.analysis.tables.files",
    "DataWarning": "evenhand.analysis.tables.ratings",
    "prepare": "evenhand.analysis.tables.ratings",
    "collect": "evenhand.collection.collecting",
    "freeze": "evenhand.collection.freezing",
    "status": "evenhand.collection.freezing",
    "plan": "evenhand.collection.planning",
    "verify": "evenhand.collection.verifying",
    "Listener": "evenhand.collection.wave",
    "CheckFailed": "evenhand.study.errors",
    "InputError": "evenhand.study.errors",
    "load_study": "evenhand.study.loading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
