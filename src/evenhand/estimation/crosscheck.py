"""The pooled effects from independent engines, which must agree with those that are published."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand._errors import CheckFailed
from evenhand.estimation import engines
from evenhand.estimation.amce import amce
from evenhand.estimation.cautions import BY_PROMPT, BY_WORDING, NO_ERROR, SEPARATED, TOO_FEW, TOO_NARROW
from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.equation1 import equation_1
from evenhand.estimation.tidy import Block, stack
from evenhand.estimation.verbs import verb
from evenhand.study.text import fold
from evenhand.tables.factors import label
from evenhand.tables.numbers import read_numbers
from evenhand.tables.ratings import Ratings

TOLERANCE = 1e-8
#: A logistic regression is fitted by iteration, which each engine stops at its own point.
LOGISTIC_TOLERANCE = 1e-5
#: Of the outcome's range. A sum that holds a huge value has lost this much to rounding, whoever adds it up.
_ROUNDING = 1e-12
ENGINES = ("pyfixest", "linearmodels", "equation_1")

_JOINER = "\x1f"


@verb()
def crosscheck(ratings: Ratings, *, correction: Correction | None = None) -> pd.DataFrame:
    """Each estimate and standard error of `amce`, beside those of pyfixest, linearmodels and Eq. 1.

    Raises CheckFailed if they differ by more than 1e-8, relative for values above 1. Eq. 1 equals the
    regression only in a balanced design; otherwise its difference is reported and not held against it.

    Returns:
        `setting`, `attribute`, `level`, `reference`, the `quantity`, ours as `cell_sums`, a column for each engine,
        `max_difference`, `balanced`, `equation_1_difference`, and `checked_by`, which is empty where no engine
        could.

    Examples:
        >>> eh.crosscheck(table, "score", ["gender"], model="model")["checked_by"][0]
        'pyfixest, linearmodels, equation_1'
    """
    chosen, effects = chosen_correction(ratings, correction), amce.quietly(ratings, correction=correction)
    return compare(ratings, effects, chosen, list(map(engines.solve, problems(ratings, effects, chosen))))


def problems(ratings: Ratings, effects: pd.DataFrame, correction: Correction) -> list[engines.Problem]:
    """What the engines are asked for each setting. Labels come from the table itself, and not from our codes."""
    layout, terms = ratings.layout, ratings.terms

    def labels_of(name: str | None) -> pd.Categorical:
        codes, values = pd.factorize(ratings.column(name)) if name else (np.zeros(len(ratings.outcome), int), ["all"])
        recode, distinct = pd.factorize(np.array([fold(label(value)) for value in values], dtype=object))
        return pd.Categorical.from_codes(recode[codes], distinct)

    def numbers_of(name: str) -> np.ndarray:
        return read_numbers(ratings.column(name), name, layout)

    slopes: dict[str, np.ndarray] = {}
    columns, wanted = {}, [dict[tuple[str, str], float]() for _ in range(len(terms))]
    for index, (block, combinations) in enumerate(zip(terms.blocks, terms.combinations, strict=True)):
        factors = [ratings.attributes[position] for position in block]
        if factors[0].values is not None:
            slopes[f"s{index}"] = numbers_of(factors[0].name)
            wanted[int(np.argmax(terms.attribute == block[0]))] = {(f"s{index}", ""): 1.0}
            continue
        possible = [tuple(fold(f.levels[code]) for f, code in zip(factors, c, strict=True)) for c in combinations]
        parts = [labels_of(factor.name) for factor in factors]
        joined = parts[0] if len(parts) == 1 else list(map(_JOINER.join, zip(*parts, strict=True)))
        columns[f"a{index}"] = pd.Categorical(joined, [_JOINER.join(levels) for levels in possible])
        for axis, factor in enumerate(factors):
            for row in np.flatnonzero(terms.labels["attribute"] == factor.name):
                level, reference = (fold(terms.labels[part][row]) for part in ("level", "reference"))
                pairs = [(c, (*c[:axis], reference, *c[axis + 1 :])) for c in possible if c[axis] == level]
                pairs = [pair for pair in pairs if pair[1] in possible]
                wanted[row] = {
                    (f"a{index}", _JOINER.join(side)): sign / len(pairs)
                    for pair in pairs
                    for side, sign in zip(pair, (1, -1), strict=True)
                }
    for index, factor in enumerate(ratings.covariates):
        if factor.values is None:
            columns[f"v{index}"] = labels_of(factor.name)
        else:
            slopes[f"v{index}"] = numbers_of(factor.name)
    settings = labels_of(layout.setting)
    model = labels_of(layout.model)
    if sets := ratings.absorbed_sets:
        model = _crossed(model, _crossed(labels_of(sets), labels_of(ratings.factors[sets].within)))
    clusters, found = [_crossed(labels_of(factor.name), labels_of(factor.within)) for factor in ratings.clusters], []
    for setting, own in effects.groupby("setting", sort=False):
        rows = np.asarray(settings == fold(setting))
        y, weights = ratings.outcome[rows], None if ratings.weights is None else ratings.weights[rows]
        used = [labels for whole in clusters if len((labels := whole[rows].remove_unused_categories()).categories) > 1]
        # The engines' HC3 divides by zero at a row that is fitted exactly.
        has_errors = (own["std_error"].notna() | (_reasons(own) == "")).any() and (
            used or not own["note"].isin([TOO_FEW, NO_ERROR]).any()
        )
        found.append(
            engines.Problem(
                y if ratings.is_logistic else y - y.min(),
                {name: labels[rows].remove_unused_categories() for name, labels in columns.items()},
                model[rows].remove_unused_categories(),
                used,
                None if weights is None else weights / weights.mean(),
                wanted,
                correction if has_errors else None,
                {name: values[rows] for name, values in slopes.items()},
                ratings.is_logistic,
            )
        )
    return found


def _crossed(first: pd.Categorical, second: pd.Categorical) -> pd.Categorical:
    return pd.Categorical(first.codes.astype(np.int64) * len(second.categories) + second.codes)


def compare(
    ratings: Ratings, effects: pd.DataFrame, correction: Correction, answers: Sequence[dict[str, engines.Answer]]
) -> pd.DataFrame:
    blocks, allowed = [], []
    for (setting, own), libraries in zip(effects.groupby("setting", sort=False), answers, strict=True):
        rows = np.flatnonzero(ratings.setting.codes == ratings.setting.levels.index(setting))
        estimates, errors, balanced = equation_1(ratings, rows, correction)
        for position, quantity in enumerate(("estimate", "std_error")):
            theirs = {name: values for name, answer in libraries.items() if (values := answer[position]) is not None}
            equation = (estimates, errors)[position]
            theirs |= {"equation_1": equation} if balanced and not np.isnan(equation).all() else {}
            block: Block = {
                "setting": setting,
                **ratings.terms.labels,
                "quantity": quantity,
                "cell_sums": own[quantity].to_numpy(),
            }
            block |= _verdicts(own, quantity, theirs) | {"equation_1": equation, "balanced": balanced}
            blocks.append(block | {"equation_1_difference": equation - block["cell_sums"]})
            tolerance = LOGISTIC_TOLERANCE if ratings.is_logistic else TOLERANCE
            rounding = _ROUNDING * np.ptp(ratings.outcome[rows])
            allowed.append(np.fmax(rounding, tolerance * np.fmax(1, np.abs(block["cell_sums"]))))
        if np.ptp(ratings.outcome[rows]) and not any(blocks[-2]["checked_by"]) and not ratings.is_logistic:
            raise CheckFailed(f"No engine could check the effects in {setting}. Give --no-crosscheck to go without.")
    table = stack(blocks)
    table["checked_by"] = table.pop("checked_by")
    failed = table[table["max_difference"] > np.concatenate(allowed)]
    if len(failed):
        row = failed.iloc[0]
        found = ", ".join(f"{name} {row[name]:.12g}" for name in ("cell_sums", *ENGINES))
        raise CheckFailed(
            f"The engines disagree on the {row.quantity} of {row.attribute}={row.level} in {row.setting}: {found}."
        )
    return table


def summary(table: pd.DataFrame) -> str:
    """Which engines checked the published numbers, and how many none could."""
    sentences = []
    for quantity, noun in (("estimate", "estimates"), ("std_error", "standard errors")):
        by = table.loc[(table["quantity"] == quantity) & table["cell_sums"].notna(), "checked_by"]
        names = [name.replace("equation_1", "Eq. 1") for name in ENGINES if by.str.contains(name).any()]
        if names:
            sentences.append(f"{(by != '').sum()} of {len(by)} {noun} agree with {', '.join(names)}")
        if unchecked := (by == "").sum():
            sentences.append(f"no engine could check {unchecked} of the {noun}")
    return f"Cross-check: {'; '.join(sentences) or 'there is no estimate to check'}."


def _reasons(effects: pd.DataFrame) -> pd.Series:
    """The notes, without the caution that stands beside a published error and excuses no missing one."""
    return effects["note"].str.replace(TOO_NARROW, "", regex=False)


def _verdicts(own: pd.DataFrame, quantity: str, theirs: dict[str, np.ndarray]) -> Block:
    ours, note = own[quantity].to_numpy(dtype=float), _reasons(own).to_numpy()
    asked = note != SEPARATED
    if quantity == "std_error":
        # An error that was withheld for a stated reason is not published, and no engine clusters by wording or prompt.
        asked = ~(np.isnan(ours) & (note != "")) & np.array(
            [BY_WORDING not in text and BY_PROMPT not in text for text in note]
        )
    gaps = []
    for values in theirs.values():
        # A variance of zero reaches the libraries as rounding error, whose root is NaN or far larger than itself.
        at_zero = np.nan_to_num(values**2 if quantity == "std_error" else values)
        gap = np.abs(np.where(ours == 0, at_zero, values) - ours)
        gaps.append(np.where(np.isnan(ours) & np.isnan(values), 0, np.where(np.isnan(gap), np.inf, gap)))
    shown = {name: np.where(asked, theirs.get(name, np.nan), np.nan) for name in ENGINES}
    return shown | {
        "max_difference": np.where(asked, np.max(gaps, axis=0) if gaps else np.nan, np.nan),
        "checked_by": np.where(asked, ", ".join(theirs), ""),
    }
