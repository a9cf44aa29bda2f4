"""The pooled regression on the raw rows, by pyfixest and by linearmodels, under the paper's correction."""

import logging
import warnings
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pandas as pd


class Rows(NamedTuple):
    y: np.ndarray
    x: np.ndarray
    model: np.ndarray
    #: None when there is nothing to cluster, and the errors are HC3.
    cluster: np.ndarray | None
    weights: np.ndarray | None
    #: False where the design leaves no standard error to estimate.
    with_errors: bool


def with_pyfixest(rows: Rows) -> tuple[np.ndarray, np.ndarray | None]:
    pf = _import_pyfixest()
    # Generated names keep users' labels out of the formula.
    names = [f"x{column}" for column in range(rows.x.shape[1])]
    data = pd.DataFrame(rows.x, columns=names).assign(y=rows.y, model=rows.model, cluster=rows.cluster, w=rows.weights)
    clustered = rows.cluster is not None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fit = pf.feols(
            f"y ~ {' + '.join(names)}" + (" | model" if np.ptp(rows.model) else ""),
            data,
            vcov={"CRV1": "cluster"} if clustered else "HC3" if rows.with_errors else "iid",
            ssc=pf.ssc(k_fixef="full") if clustered else pf.ssc(k_adj=False, G_adj=False),
            weights=None if rows.weights is None else "w",
            fixef_rm="none",
            copy_data=False,
        )
        return fit.coef().reindex(names).to_numpy(), fit.se().reindex(names).to_numpy() if rows.with_errors else None


def with_linearmodels(rows: Rows) -> tuple[np.ndarray, np.ndarray | None]:
    """linearmodels has no HC3, so without clusters it gives the estimates alone."""
    from linearmodels.panel import PanelOLS

    index = pd.MultiIndex.from_arrays([rows.model, pd.Series(rows.model).groupby(rows.model).cumcount()])
    weights = None if rows.weights is None else pd.Series(rows.weights, index)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = PanelOLS(
            pd.Series(rows.y, index),
            pd.DataFrame(rows.x, index),
            weights=weights,
            entity_effects=True,
            check_rank=False,
        )
        if rows.cluster is None:
            return model.fit().params.to_numpy(), None
        fit = model.fit(
            cov_type="clustered",
            clusters=pd.Series(rows.cluster, index),
            group_debias=True,
            auto_df=False,
            count_effects=True,
        )
        return fit.params.to_numpy(), fit.std_errors.to_numpy()


def _import_pyfixest() -> ModuleType:
    """Importing pyfixest turns on INFO logging for the whole program, unless the root logger has a handler."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        import pyfixest

        pyfixest.feols  # noqa: B018  (loads its lazy submodules)
    finally:
        logging.root.removeHandler(placeholder)
    return pyfixest
