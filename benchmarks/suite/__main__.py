"""Runs the benchmarks, prints their tables and writes them into docs/performance.md."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from .cases import ATHENA, BENCHMARKS, CASES, Case
from .conditions import describe_conditions
from .contestants import BenchmarkError
from .race import Rules, race
from .report import render, write_into
from .results import load_results, save_results
from .roofline import measure_rooflines

RESULTS = BENCHMARKS / "results.json"
PAGE = BENCHMARKS.parent / "docs" / "performance.md"
CASE_NAMES = ", ".join(case.name for case in CASES)


def named_cases(text: str) -> list[Case]:
    names = set(text.split(","))
    if unknown := names - {case.name for case in CASES}:
        raise argparse.ArgumentTypeError(f"unknown case '{min(unknown)}'; the cases are {CASE_NAMES}")
    return [case for case in CASES if case.name in names]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("--cases", type=named_cases, default=CASES, metavar="A,B", help=f"only some of {CASE_NAMES}")
    parser.add_argument("--budget", metavar="TIME", help="for tuning each case; default 60s, or 3s with --small")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="timed runs of each contestant; default 5")
    parser.add_argument("--small", action="store_true", help="a smoke run on tiny grids, which writes nothing")
    parser.add_argument("--paraiso", type=Path, metavar="PATH", help="use this program, and do not build one")
    parser.add_argument("--athena", type=Path, metavar="PROGRAM", help="a build of Athena++ for the case blast")
    parser.add_argument("--athena-mhd", type=Path, metavar="PROGRAM", help="and one for the case mhd")
    options = parser.parse_args()
    given = {"blast": options.athena, "mhd": options.athena_mhd}
    options.athenas = {name: program.resolve(strict=True) for name, program in given.items() if program}
    for case in options.cases:
        if ATHENA in case.rivals and case.name not in options.athenas:
            if options.cases is not CASES:
                parser.error(f"the case {case.name} needs a build of Athena++; see --athena and --athena-mhd")
            print(f"{case.name}: skipped, for want of a build of Athena++", file=sys.stderr)
    options.cases = [case for case in options.cases if ATHENA not in case.rivals or case.name in options.athenas]
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def build_paraiso() -> Path:
    subprocess.run([BENCHMARKS.parent / "scripts" / "paraiso", "--help"], stdout=subprocess.DEVNULL, check=True)
    return BENCHMARKS.parent / "build" / "paraiso"


def run_suite(options: argparse.Namespace) -> None:
    paraiso = options.paraiso.resolve(strict=True) if options.paraiso else build_paraiso()
    threads = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        rooflines = measure_rooflines(threads, Path(scratch))
    budget = options.budget or ("3s" if options.small else "60s")
    rules = Rules(paraiso, threads, budget, options.rounds, rooflines, options.athenas)
    conditions = describe_conditions(rules)
    if options.small:
        cases = [case.shrunk() for case in options.cases]
        print(render(cases, {case.name: race(case, rules, conditions) for case in cases}))
        return

    results = load_results(RESULTS)
    for case in options.cases:
        results[case.name] = race(case, rules, conditions)
        save_results(results, RESULTS)  # at once, so that a later failure loses nothing
    text = render(CASES, results)
    write_into(PAGE, text)


if __name__ == "__main__":
    try:
        run_suite(parse_options())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr or ''}benchmarks: this failed: {shlex.join(map(str, error.cmd))}")
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks: {error}")
