"""The time of `audit` with no data, on generated documents of several shapes, as each grows fourfold."""

import random
import tempfile
import time
from pathlib import Path

import evenhand

generator = random.Random(1)


def number():
    return f"{generator.uniform(1, 99):.2f}"


def result():
    return f"b = {number()}, SE = {number()}, 95% CI [{number()}, {number()}], p = .04"


def table(rows, columns):
    lines = [["Term", *["Total", "Estimate", "SE", "Difference", "%"] * (columns // 5)], ["-"] * (columns + 1)]
    lines += [["Row", *(number() for _ in range(columns))] for _ in range(rows)]
    return "Table 1. Results\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


#: Each takes about the count of numbers to print.
SHAPES = {
    "one sentence of numbers.txt": lambda size: f"We saw {', '.join(number() for _ in range(size))}.",
    "one sentence of results.txt": lambda size: "; ".join(result() for _ in range(size // 5)),
    "one sentence of shares.txt": lambda size: ", ".join(f"{n} of {size} ({number()}%)" for n in range(size // 3)),
    "many paragraphs.tex": lambda size: "\n\n".join(
        f"It gave ${result()}$.".replace("%", r"\%") for _ in range(size // 5)
    ),
    "a long table.md": lambda size: table(size // 5, 5),
    "a wide table.md": lambda size: table(5, size // 5),
    "many cited tables.md": lambda size: "\n".join(
        f"Table 1 has {number()}.\n\n{table(4, 5)}" for _ in range(size // 20)
    ),
    "nested elements.html": lambda size: "".join(
        f"{'<div>' * 200}{result()}{'</div>' * 200}" for _ in range(size // 5)
    ),
}

with tempfile.TemporaryDirectory() as scratch:
    for name, make in SHAPES.items():
        path, seconds = Path(scratch) / name, []
        for size in (50, 5_000, 20_000):
            path.write_text(make(size), encoding="utf-8")
            start = time.process_time()
            evenhand.audit(path)
            seconds.append(time.process_time() - start)
        # The smallest document only loads the libraries.
        print(f"{name}: {seconds[1]:.1f} s for 5,000 numbers, {seconds[2]:.1f} s for 20,000", flush=True)
