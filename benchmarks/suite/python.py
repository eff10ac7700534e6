"""Measures how long the Python package makes one wait, and writes the table into docs/python.md."""

import argparse
import os
import tempfile
import timeit
from functools import partial
from statistics import median

import paraiso

from .cases import BENCHMARKS
from .report import table, write_into

PAGE = BENCHMARKS.parent / "docs" / "python.md"
HEAT = next((BENCHMARKS.parent / "recipes").rglob("heat.yaml")).read_text()
STEPS = 10_000


def first_step(text: str) -> float:
    return timeit.timeit(lambda: paraiso.Solver(text=text).step(), number=1)


def added_by_a_call(solver: paraiso.Solver) -> float:
    singly = timeit.timeit(solver.step, number=STEPS)
    return (singly - timeit.timeit(partial(solver.step, STEPS), number=1)) / STEPS


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/python", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="default 15")
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PARAISO_CACHE"] = cache
        first_step(HEAT)  # calibrates the cost model
        texts = [HEAT.replace("/ dx[i]^2\n", f"/ dx[i]^2 - {each + 2} * u\n") for each in rounds]
        changed, cached = (median(map(first_step, texts)) for _ in range(2))
        small = paraiso.Solver("heat", cells=(8, 8, 8), threads=1)
        call = median(added_by_a_call(small) for _ in rounds)
    rows = [
        ["From a changed equation to the first step of `heat`, at 128³", f"{changed:.2f} s"],
        ["The same from the cache", f"{cached:.2f} s"],
        ["What `step(1)` adds to a step, at 8³", f"{1e6 * call:.1f} µs"],
    ]
    write_into(PAGE, table(("wait", f"median of {len(rounds)}"), rows))


if __name__ == "__main__":
    main()
