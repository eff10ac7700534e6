"""Measures what a curved grid and a mean profile cost a tuned step at 128³. It writes in docs/geometry.md."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from .cases import BENCHMARKS
from .ranks import BUILD
from .report import millions, table, write_into
from .toolchain import json_output

PAGE = BENCHMARKS.parent / "docs" / "geometry.md"
WEDGE = str(BENCHMARKS / "recipes" / "spherical_blast.yaml")
MHD = "mhd, constrained_transport, plm, hlld, vl2"
PROFILE = ("--set=fields={mean: {type: real, axes: [z]}}", "--set=step=mean += dt * grid_mean(rho, X, Y)")

Problem = tuple[str, ...]
CASES: dict[str, tuple[Problem, Problem, int]] = {
    "Spherical hydrodynamics on a log grid, against `blast`": ((WEDGE,), ("blast",), 20),
    "The same with MHD, against an even Cartesian grid": (
        (WEDGE, f"--set=use=[{MHD}, spherical]"),
        (WEDGE, f"--set=use=[{MHD}]", "--set=grid.spacing=[uniform, uniform, uniform]"),
        6,
    ),
    "`blast` with a mean profile at every step, against none": (("blast", *PROFILE), ("blast",), 20),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/geometry", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="pairs of runs; default 15")
    parser.add_argument("--budget", default="60s", metavar="TIME", help="for tuning each side; default 60s")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "PARAISO_CACHE": f"{scratch}/cache"}

        def paraiso(*words: str) -> dict[str, float]:
            return dict(json_output([BUILD / "paraiso", *words, "--json"], environment, Path(scratch)))

        for problem in {side for own, baseline, _ in CASES.values() for side in (own, baseline)}:
            paraiso("tune", *problem, "--backend=openmp", f"--budget={options.budget}")
        for case, (own, baseline, steps) in CASES.items():
            pairs = [
                [paraiso("run", *side, f"--steps={steps}")["cell_updates_per_second"] for side in (own, baseline)]
                for _ in range(options.rounds)
            ]
            speeds = [millions(median(side)) for side in zip(*pairs, strict=True)]
            rows.append([case, *speeds, f"**{median(first / second for first, second in pairs):.2f}**"])
    text = table(("case", "million cell updates/s", "baseline", "share of its speed"), rows)
    text += f"\n\nEach side is tuned for {options.budget}. Each share is the median of {options.rounds} pairs of runs."
    write_into(PAGE, text)


if __name__ == "__main__":
    main()
