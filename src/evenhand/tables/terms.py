"""The effects of a design, and the regressors that they are contrasts of."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evenhand._errors import InputError
from evenhand.study.text import linked
from evenhand.tables.cells import Cells
from evenhand.tables.factors import Factor, find
from evenhand.tables.layout import Layout

MAX_EFFECTS = 500
#: In the place of a level, for a slope. It has no reference.
PER_UNIT = "per unit"


class Terms:
    """One effect for each level but the reference, and one for each slope.

    Attributes that constrain each other form a block with a regressor for each combination that can occur. An
    effect is then the equally weighted mean, over the rest of the block where both levels occur, of their difference.
    """

    def __init__(self, attributes: Sequence[Factor], covariates: Sequence[Factor], layout: Layout) -> None:
        self._attributes, self._covariates, self._sampling = attributes, covariates, layout.sampling
        pairs = [(i, code) for i, factor in enumerate(attributes) for code in range(1, factor.width + 1)]
        #: Each effect's attribute, as a position, and its level, as a code.
        self.attribute, self.level = np.array(pairs).T
        self.is_slope = np.array([attributes[position].values is not None for position in self.attribute])
        names = [factor.name for factor in attributes]
        slopes = {factor.name for factor in attributes if factor.values is not None}
        stated = [each.split(":") if isinstance(each, str) else each for each in layout.constraints]
        if layout.sampling:
            stated = [[name for name in tied if name in names and name not in slopes] for tied in stated]
        elif short := [tied for tied in stated if len(set(tied)) < 2]:
            raise InputError(f"--constraint {':'.join(short[0])}: name two attributes, as in A:B.")
        found = ([find(name.strip(), names, "--constraint: no attribute") for name in tied] for tied in stated)
        tied = [tuple(sorted(map(names.index, block))) for block in linked(found) if len(block) > 1]
        if mixed := slopes & {names[position] for block in tied for position in block}:
            raise InputError(f"--constraint: {min(mixed)} is a slope, which has no levels to constrain.")
        self.blocks = sorted([*tied, *((i,) for i in range(len(names)) if not any(i in block for block in tied))])
        self.is_constrained = bool(tied)

    def __len__(self) -> int:
        return len(self.level)

    @cached_property
    def labels(self) -> dict[str, np.ndarray]:
        rows = []
        for factor in self._attributes:
            if factor.values is None:
                rows += [(factor.name, level, factor.levels[0]) for level in factor.levels[1:]]
            else:
                rows.append((factor.name, PER_UNIT, ""))
        return dict(zip(("attribute", "level", "reference"), np.array(rows, dtype=object).T, strict=True))

    @cached_property
    def combinations(self) -> list[list[tuple[int, ...]]]:
        """For each block, the combinations of level codes that can occur."""
        found = [self._combinations([self._attributes[i] for i in block]) for block in self.blocks]
        if sum(map(len, found)) - len(found) > MAX_EFFECTS:
            raise InputError(f"The constraints tie together over {MAX_EFFECTS} combinations of levels. Name fewer.")
        return found

    def regressors(self, cells: Cells) -> np.ndarray:
        """An indicator of each block's combinations but the first, or its slope's value; then the covariates."""
        parts = []
        for block, combinations in zip(self.blocks, self.combinations, strict=True):
            if len(block) == 1 and (not self._sampling or self._attributes[block[0]].values is not None):
                parts.append(_columns(self._attributes[block[0]], cells.levels[:, block[0]]))
            else:
                parts.append(
                    (cells.levels[:, None, block] == np.reshape(combinations[1:], (-1, len(block)))).all(axis=2)
                )
        parts += [_columns(factor, codes) for factor, codes in zip(self._covariates, cells.covariates.T, strict=True)]
        return np.hstack(parts, dtype=float)

    @cached_property
    def contrasts(self) -> np.ndarray:
        """Effects by regressors. A row is zero where the two levels never share the rest of their block."""
        columns = [(block, c) for block, cs in zip(self.blocks, self.combinations, strict=True) for c in cs]
        place = {column: index for index, column in enumerate(columns)}
        matrix = np.zeros((len(self), len(columns)))
        for block, combination in columns:
            for axis, code in enumerate(combination):
                reference = (block, (*combination[:axis], 0, *combination[axis + 1 :]))
                if code and reference in place:
                    row = (self.attribute == block[axis]) & (self.level == code)
                    matrix[row, place[block, combination]], matrix[row, place[reference]] = 1, -1
        matrix /= np.maximum(1, (matrix > 0).sum(axis=1, keepdims=True))
        firsts = [place[block, cs[0]] for block, cs in zip(self.blocks, self.combinations, strict=True)]
        for row in np.flatnonzero(self.is_slope):
            matrix[row] /= _span(self._attributes[self.attribute[row]])
        unreported = np.zeros((len(self), sum(factor.width for factor in self._covariates)))
        return np.hstack([np.delete(matrix, firsts, axis=1), unreported])

    def _combinations(self, factors: list[Factor]) -> list[tuple[int, ...]]:
        if factors[0].values is not None:
            return [(0,), (1,)]  # The two ends of the slope's range.
        shape = [len(factor.levels) for factor in factors]
        if len(factors) > 1 and not self._sampling:
            if math.prod(shape) > 2**62:
                raise InputError("The constraints tie together too many attributes. Name fewer.")
            seen = np.unique(np.ravel_multi_index([factor.codes for factor in factors], shape))
            return list(zip(*(codes.tolist() for codes in np.unravel_index(seen, shape)), strict=True))
        return [
            codes
            for codes in itertools.product(*map(range, shape))
            if not (
                self._sampling
                and self._sampling.excludes({f.name: f.levels[c] for f, c in zip(factors, codes, strict=True)})
            )
        ]


def _span(factor: Factor) -> float:
    assert factor.values is not None
    return float(np.ptp(factor.values)) or 1.0


def _columns(factor: Factor, codes: np.ndarray) -> np.ndarray:
    if factor.values is None:
        return np.asarray(codes[:, None] == np.arange(1, len(factor.levels)))
    # From 0 to 1 like an indicator, so that its unit cannot pass for collinearity.
    return np.asarray((factor.values - factor.values.min()) / _span(factor))[codes, None]
