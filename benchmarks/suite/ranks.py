"""Measures ranks against threads on this machine, and writes the tables into docs/clusters.md."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from . import cluster
from .cases import BENCHMARKS
from .contestants import SPEED
from .report import millions, table, write_into
from .toolchain import json_output

BUILD = BENCHMARKS.parent / "build"
PAGE = BENCHMARKS.parent / "docs" / "clusters.md"
PROBLEMS = {"blast": ("128x128x128", 20), "heat": ("384x384x384", 96)}
DELAY = 200e-6


class Bench:
    """Runs Paraiso in one folder, with the shim that notes each rank's memory and can delay its messages."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __call__(self, words: str, delay: float = 0) -> Any:
        environment = {**os.environ, "PARAISO_CACHE": str(self._folder / "cache"), "SHIM_DELAY": str(delay)}
        environment |= {"LD_PRELOAD": str(BUILD / "tests/libnetwork_shim.so"), "SHIM_COUNTS": "counts"}
        for old in self._folder.glob("counts.*"):
            old.unlink()
        return json_output([BUILD / "paraiso", *words.split(), "--json"], environment, self._folder)

    def memory(self) -> int:
        """The peak of the largest process in the last run."""
        return max(int(json.loads(file.read_text())["memory"]) for file in self._folder.glob("counts.*"))


def scaling_row(bench: Bench, recipe: str, cores: int, options: argparse.Namespace) -> list[str]:
    cells, steps = PROBLEMS[recipe]
    workers = [f"--ranks 1 --threads {cores}", f"--ranks {cores} --threads 1"]
    idle = []
    for each in workers:
        bench(f"tune {recipe} --cells {cells} {each} --budget {options.budget}")
        bench(f"run {recipe} --cells 16x16x16 --steps 1 {each}")
        idle.append(bench.memory())
    speeds: list[list[float]] = [[], []]
    memory = [0, 0]
    for _ in range(options.rounds):
        for side, each in enumerate(workers):
            run = bench(f"run {recipe} --cells {cells} --steps {steps} {each}")
            speeds[side].append(run[SPEED])
            memory[side] = bench.memory() - idle[side]
            print(recipe, each, millions(run[SPEED]), run["plan"], file=sys.stderr)
    ratio = median(ranks / threads for threads, ranks in zip(*speeds, strict=True))
    sizes = (f"{each / 1e6:.0f} MB" for each in memory)
    figures = [*(millions(median(each)) for each in speeds), f"**{ratio:.2f}**"]
    return [f"`{recipe}`, {cells}", *figures, *sizes, f"**{memory[1] / memory[0]:.2f}**"]


def delay_rows(bench: Bench, options: argparse.Namespace) -> list[list[str]]:
    problem = "heat --cells 128x128 --ranks 2 --threads 1"
    trials = {
        f"`halo={trial['plan']['halo']}`": trial
        for trial in bench(f"compare {problem} --vary halo=1,4,16 --rounds {options.rounds}", DELAY)["trials"]
    }
    best = bench(f"tune {problem} --budget {options.budget}", DELAY)["best"]
    trials[f"tuned, which chose `halo={best['plan']['halo']}`"] = best
    rows = []
    for name, trial in trials.items():
        measured, predicted = (128 * 128 * 1e6 / trial[key] for key in (SPEED, f"predicted_{SPEED}"))
        rows.append([name, f"{measured:.1f}", f"{predicted:.1f}", f"**{predicted / measured:.2f}**"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/ranks", description=__doc__)
    parser.add_argument("--budget", default="30s", metavar="TIME", help="for each tuning; default 30s")
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="pairs of runs; default 15")
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        columns = ("case", f"1 rank of {cores} threads", f"{cores} ranks of 1", "ratio")
        columns_of_memory = ("memory, 1 rank", "memory, each rank", "ratio")
        parts = [
            table(columns + columns_of_memory, [scaling_row(bench, name, cores, options) for name in PROBLEMS]),
            f"Speeds are in millions of cell updates per second, each tuned for {options.budget}. The ratio is the "
            f"median of {options.rounds} pairs of runs.\nMemory is the peak, less that of the same run on a tiny grid.",
            f"With {DELAY * 1e6:.0f} µs added to each message, a step of `heat` at 128x128 on 2 ranks takes:",
            table(("plan", "measured, µs", "predicted, µs", "ratio"), delay_rows(bench, options)),
            "Between two network namespaces, over TCP at full speed and at 1 Gb/s, a step of the untuned plan takes:",
            cluster.on_hosts(Path(scratch), options.rounds),
            cluster.shared_cores(Path(scratch), options.rounds),
            f"**A prediction, not a measurement:** the model's efficiency with {cluster.CELLS_PER_RANK}³ cells and one "
            "thread for each rank, on a network of 2 µs and 10 GB/s.",
            cluster.weak_scaling(Path(scratch)),
        ]
    write_into(PAGE, "\n\n".join(parts))


if __name__ == "__main__":
    main()
