"""Measures what frames and the default log cost a run. It writes in docs/outputs.md."""

import argparse
import json
import subprocess
import tempfile
from statistics import median

from .cases import BENCHMARKS
from .ranks import BUILD
from .report import table, write_into

PAGE = BENCHMARKS.parent / "docs" / "outputs.md"
BLAST = ["blast", "--cells=128x128x128", "--steps=100", "--threads=1"]
HEAT = ["heat", "--cells=64x64x64", "--steps=10000"]
FRAMES = ["heat", "--cells=8x8x8", "--threads=1", "--set=output={format: vtkhdf, steps: 1}", "--restart"]

Legs = list[list[str]]
CASES: dict[str, tuple[Legs, Legs]] = {
    "`blast` at 128³ with a frame every 20 steps and a core to spare, against no frames": (
        [[*BLAST, "--set=output={format: vtkhdf, steps: 20}"]],
        [BLAST],
    ),
    "`heat` at 64³ with the default log, against its first and last row alone": (
        [HEAT],
        [[*HEAT, "--set=log.steps=1000000"]],
    ),
    "2,000 small frames after the 10,000th, against those after the 100th": (
        [[*FRAMES, "--steps=10000"], [*FRAMES, "--steps=12000"]],
        [[*FRAMES, "--steps=100"], [*FRAMES, "--steps=2100"]],
    ),
}


def seconds(legs: Legs) -> float:
    """Of the last leg, from its first frame until all is written."""
    with tempfile.TemporaryDirectory() as folder:
        for words in legs:
            done = subprocess.run(
                [BUILD / "paraiso", "run", *words, "--json"], cwd=folder, capture_output=True, check=True
            )
    summary = json.loads(done.stdout)
    return float(summary["stepping_seconds"] + summary["other_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/outputs", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="pairs of runs; default 15")
    rounds = parser.parse_args().rounds
    rows = []
    for case, sides in CASES.items():
        pairs = [[seconds(legs) for legs in sides] for _ in range(rounds)]
        times = [f"{median(side):.3g} s" for side in zip(*pairs, strict=True)]
        rows.append([case, *times, f"**{median(baseline / own for own, baseline in pairs):.2f}**"])
    text = table(("case", "time", "baseline", "share of its speed"), rows)
    text += f"\n\nEach share is the median of {rounds} pairs of runs."
    write_into(PAGE, text)


if __name__ == "__main__":
    main()
