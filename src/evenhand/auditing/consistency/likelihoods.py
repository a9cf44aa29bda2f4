"""A model's AIC and BIC against its log likelihood. Both charge for the same whole number of parameters."""

import math
import re
from collections.abc import Iterator

from evenhand.auditing.consistency.grid import Entry, Grid
from evenhand.auditing.consistency.pooling import SIZE_ROW
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed, Range

_LABELS = {
    "likelihood": re.compile(r"(?i)log\W{0,2}lik\w*\.?|ll"),
    "AIC": re.compile(r"AIC|Akaike [\w. ]+"),
    "BIC": re.compile(r"BIC|Bayesian Inf[\w. ]+"),
    "size": re.compile(rf"{SIZE_ROW.pattern}|num\.? ?obs\.?"),
}


def likelihood_verdicts(grid: Grid) -> Iterator[Verdict]:
    """The models may be the table's columns or its rows."""
    columns = [[(line.stub, line.values[c]) for line in grid.main_lines if c in line.values] for c in grid.heads]
    rows = [[(e.heads[-1].text, e) for e in line.values.values() if e.heads] for line in grid.main_lines]
    for model in map(_measures, (*columns, *rows)):
        if {"likelihood", "AIC"} <= model.keys():
            yield from (verdict._replace(scope=(grid.table, None)) for verdict in _of_model(model))


def _measures(cells: list[tuple[str, Entry]]) -> dict[str, Printed]:
    """Empty if a label comes twice, as it does where a column holds several models."""
    found = [
        (name, e.numbers[0]) for label, e in cells for name, named in _LABELS.items() if named.fullmatch(label[:60])
    ]
    return dict(found) if len(dict(found)) == len(found) else {}


def _of_model(model: dict[str, Printed]) -> Iterator[Verdict]:
    likelihood, aic = model["likelihood"], model["AIC"]
    parameters = max(1, round(aic.value / 2 + likelihood.value))

    def charged(cut: bool, price: float) -> list[Range]:
        low, high = likelihood.range(cut)
        return [(price * parameters - 2 * high, price * parameters - 2 * low)]

    note = f"It is taken to have {parameters} parameters."
    if likelihood.digits and aic.digits:
        kind = "an AIC against its log likelihood"
        yield Verdict(kind, aic, (likelihood,), lambda cut: charged(cut, 2), note, failure="doubtful")
    if "BIC" in model and "size" in model and model["size"].value > 1:
        kind, price = "a BIC against its AIC", math.log(model["size"].value)
        inputs = (likelihood, aic, model["size"])
        yield Verdict(kind, model["BIC"], inputs, lambda cut: charged(cut, price), note, failure="doubtful")
