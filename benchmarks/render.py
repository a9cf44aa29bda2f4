"""`quarto render` of the paper, beside a one-figure document in the same four formats."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import ROOT, measure

ONE_FIGURE = """---
title: One figure
format:
  html: {embed-resources: true}
  typst: default
  docx: default
  latex: default
execute: {daemon: false}
---

```{python}
import matplotlib.pyplot as plt

plt.plot([1, 2, 3]);
```
"""

times = {"one figure": [], "paper, nothing cached": [], "paper, cached": []}
with tempfile.TemporaryDirectory() as folder:
    (Path(folder) / "one.qmd").write_text(ONE_FIGURE)
    for _ in range(int([*sys.argv, 3][1])):
        times["one figure"].append(measure(["quarto", "render", "one.qmd"], cwd=folder)[0])
        shutil.rmtree(ROOT / "_cache", ignore_errors=True)
        for name in list(times)[1:]:
            times[name].append(measure(["quarto", "render"], cwd=ROOT)[0])
for name, runs in times.items():
    print(
        f"{name}: {statistics.median(runs):.1f} s, "
        f"{statistics.median(runs) / statistics.median(times['one figure']):.2f}x"
    )
