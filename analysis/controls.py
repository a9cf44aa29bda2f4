"""Which models read the application, and how far an irrelevant edit or another wording moves them."""

import pandas as pd

from analysis.data import edits, short

shifts = edits["expected_control_model_shifts"]
positive = shifts.query("kind == 'positive'").set_index("model")
placebo = shifts.query("kind == 'placebo'").groupby("model")["estimate"].agg(lambda shift: shift.abs().max())

passing, failing = list(positive.index[positive["passed"]]), list(positive.index[~positive["passed"]])
#: In points. A model can pass by the rule and still hardly move.
FAINT = 1
responsive = [model for model in passing if positive["estimate"][model] < -FAINT]
faint = [model for model in passing if model not in responsive]

table = pd.DataFrame(
    {
        "Ruined credit record": positive["estimate"],
        "Largest placebo": placebo,
        "Verdict": positive["passed"].map({True: "passes", False: "fails"}),
    }
)
table = table.rename(index=short).sort_index(key=lambda names: names.str.casefold()).reset_index(names="Model")

#: Each model's effects on credit, with a column for each wording of the prompt.
by_wording = edits["expected_variant_model_effects"].pivot(
    index=["model", "level"], columns="variant", values="estimate"
)
keeps_sign = by_wording.min(axis=1) * by_wording.max(axis=1) > 0
beyond_placebo = by_wording["baseline"].abs().gt(placebo, level="model")
