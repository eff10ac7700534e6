"""Measures `blast` with a view open in Chromium on the same machine, and without one. It writes in docs/reports.md."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from browser import Browser

from .cases import BENCHMARKS
from .ranks import BUILD
from .report import table, write_into

PAGE = BENCHMARKS.parent / "docs" / "reports.md"
LOGGED = 10  # steps between rows of diagnostics.csv
SKIPPED_ROWS = 4  # while the page loads


def seconds_per_step(steps: int, browser: Any) -> float:
    """By the times at which rows reach the log, so that all that happens between steps counts."""
    words = [str(BUILD / "paraiso"), "run", "blast", f"--steps={steps}", "--out=.", *(["--view"] if browser else [])]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run,
    ):
        assert run.stderr
        if browser:
            browser.get(re.findall(r"http://\S+", run.stderr.readline())[0])
        log = Path(folder, "diagnostics.csv")
        written: dict[int, float] = {}
        while run.poll() is None:
            time.sleep(0.05)
            if log.exists():
                written[log.read_text().count("\n") - 2] = log.stat().st_mtime
        if browser:
            browser.wait_for("#status", "finished")
            browser.get("about:blank")
    first, last = (
        min(row for row in written if row >= SKIPPED_ROWS),
        max(row for row in written if row < steps // LOGGED),
    )
    return (written[last] - written[first]) / (last - first) / LOGGED


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/view", description=__doc__)
    parser.add_argument("--steps", type=int, default=150, metavar="N", help="of each run; default 150")
    parser.add_argument("--rounds", type=int, default=15, metavar="N", help="pairs of runs; default 15")
    options = parser.parse_args()
    with Browser() as browser:
        pairs = [[seconds_per_step(options.steps, each) for each in (None, browser)] for _ in range(options.rounds)]
    times = [f"{1e3 * median(side):.1f} ms" for side in zip(*pairs, strict=True)]
    ratio = f"**{median(viewed / alone for alone, viewed in pairs):.3f}**"
    text = table(("case", "a step, alone", "with a view open", "ratio"), [["`blast`, 128x128x128", *times, ratio]])
    text += f"\n\nThe ratio is the median of {options.rounds} pairs of runs."
    write_into(PAGE, text)


if __name__ == "__main__":
    main()
