"""The tables of docs/clusters.md on shared cores, on hosts that talk over TCP, and on a cluster that is not at hand."""

import math
import os
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from .cases import BENCHMARKS
from .contestants import SPEED
from .report import table
from .toolchain import json_output

ROOT = BENCHMARKS.parent
ON_HOSTS = {"heat": ["128x128", "128x128x128"], "kelvin_helmholtz": ["256x256"], "blast": ["64x64x64"]}
RANK_COUNTS = (8, 64, 512, 4096, 32768, 65536)
CELLS_PER_RANK = 128


def _paraiso(folder: Path, words: str, *launcher: Path | str, **settings: str) -> Any:
    environment = {**os.environ, "PARAISO_CACHE": str(folder / "cache"), **settings}
    return json_output([*launcher, ROOT / "build/paraiso", *words.split(), "--json"], environment, folder)


def shared_cores(folder: Path, rounds: int) -> str:
    def ratio(*launcher: str) -> float:
        words = "run kelvin_helmholtz --steps 200 --set output=[]"
        return float(
            _paraiso(folder, words, *launcher)[SPEED] / _paraiso(folder, words + " --threads 1", *launcher)[SPEED]
        )

    idle = median(ratio() for _ in range(rounds))
    others = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2 * len(os.sched_getaffinity(0)))]
    try:
        busy, nice = (median(ratio(*launcher) for _ in range(rounds)) for launcher in ([], ["nice", "-n", "5"]))
    finally:
        for process in others:
            process.kill()
    return (
        f"On all cores, `kelvin_helmholtz` runs at **{idle:.2f}** times the speed of one thread. Beside twice as many "
        f"busy processes as cores it is **{busy:.2f}**,\nand **{nice:.2f}** under `nice -n 5`."
    )


def on_hosts(folder: Path, rounds: int) -> str:
    rows = []
    for rate in ("", "1gbit"):
        for recipe, cells in ((recipe, cells) for recipe, grids in ON_HOSTS.items() for cells in grids):
            words = f"compare {recipe} --cells {cells} --ranks 2 --threads 1 --vary pad=0 --rounds {rounds}"
            done = _paraiso(folder, words, ROOT / "scripts/on-hosts", "2", HOST_RATE=rate)
            count = math.prod(done["cells"])
            measured, predicted = (1e6 * count / done["trials"][0][key] for key in (SPEED, f"predicted_{SPEED}"))
            link = f"{1e6 * done['latency']:.0f} µs, {done['bandwidth'] / 1e6:.0f} MB/s"
            figures = [f"{measured:.0f}", f"{predicted:.0f}", f"**{predicted / measured:.2f}**"]
            rows.append([f"`{recipe}`, {cells}", link, *figures])
    return table(("case", "link, as measured", "measured, µs", "predicted, µs", "ratio"), rows)


def weak_scaling(folder: Path) -> str:
    def efficiency(recipe: str, ranks: int) -> str:
        doublings = ranks.bit_length() - 1
        cells = "x".join(str(CELLS_PER_RANK << (doublings + axis) // 3) for axis in range(3))
        best = _paraiso(folder, f"tune {recipe} --cells {cells} --estimate --ranks {ranks} --threads 1")["best"]
        return f"{best['predicted_efficiency']:.2f}"

    rows = [[f"`{recipe}`", *(efficiency(recipe, ranks) for ranks in RANK_COUNTS)] for recipe in ("blast", "heat")]
    return table(("ranks", *(f"{ranks:,}" for ranks in RANK_COUNTS)), rows)
