"""Measures generated libraries against `paraiso run`, and writes the table into docs/libraries.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from .cases import BENCHMARKS
from .contestants import SPEED
from .ranks import BUILD, PROBLEMS
from .report import millions, table, write_into
from .toolchain import json_output

PAGE = BENCHMARKS.parent / "docs" / "libraries.md"
CALLER = """
import math, time, {recipe}
solver = {recipe}.Solver()
start = time.perf_counter()
solver.step({steps})
print(math.prod(solver.cells) * {steps} / (time.perf_counter() - start))
"""


def row(recipe: str, folder: Path, options: argparse.Namespace) -> list[str]:
    cells, steps = PROBLEMS[recipe]
    environment = {**os.environ, "PARAISO_CACHE": str(folder / "cache"), "OPENBLAS_NUM_THREADS": "1"}

    def paraiso(verb: str, *words: str) -> Any:
        return json_output([BUILD / "paraiso", verb, recipe, "--cells", cells, *words, "--json"], environment, folder)

    paraiso("tune", "--budget", options.budget)
    paraiso("generate", "--out", recipe)
    for words in (["-S", ".", "-B", "build"], ["--build", "build"]):
        subprocess.run(["cmake", *words], cwd=folder / recipe, stdout=subprocess.DEVNULL, check=True)
    caller: list[str | Path] = [sys.executable, "-c", CALLER.format(recipe=recipe, steps=steps)]
    pairs = [
        (paraiso("run", "--steps", str(steps))[SPEED], json_output(caller, environment, folder / recipe))
        for _ in range(options.rounds)
    ]
    speeds = (millions(median(side)) for side in zip(*pairs, strict=True))
    return [f"`{recipe}`, {cells}", *speeds, f"**{median(library / run for run, library in pairs):.2f}**"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/library", description=__doc__)
    parser.add_argument("--budget", default="20s", metavar="TIME", help="for each tuning; default 20s")
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="pairs of runs; default 15")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row(recipe, Path(scratch), options) for recipe in PROBLEMS]
    text = table(("case", "`paraiso run`", "the library, from Python", "ratio"), rows)
    text += "\n\nSpeeds are in millions of cell updates per second, with the same tuned plan. "
    text += f"The ratio is the median of {options.rounds} pairs of runs."
    write_into(PAGE, text)


if __name__ == "__main__":
    main()
