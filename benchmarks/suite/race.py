"""Runs the contestants of a case in turn, and checks that they agree."""

import atexit
import math
import shutil
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .athena import Athena
from .cases import ATHENA, BLAST, FFTW, HYPRE, PLAIN_LOOP, WITHOUT, YARDSTICK, Case, Problem
from .contestants import BenchmarkError, Blast, Contestant, Paraiso, Peer, PlainLoop, Run, Without, Yardstick
from .poisson import PoissonPeer
from .results import TUNED, UNTUNED, Result
from .roofline import Roofline

# For a diagnostic that is itself an error, and so consists of rounding.
ABSOLUTE_TOLERANCE = 1e-13


@dataclass(frozen=True)
class Rules:
    """What all the cases share."""

    paraiso: Path
    threads: int
    budget: str
    rounds: int
    rooflines: tuple[Roofline, Roofline]  # on one thread and on all
    athenas: dict[str, Path]  # by case


def check_agreement(case: Case, runs: dict[str, Run]) -> None:
    for contestant, run in runs.items():
        for name, value in run.diagnostics.items():
            ours = runs[UNTUNED].diagnostics[name]
            leeway = case.leeway.get(name) if contestant in case.rivals else None
            if not math.isclose(
                value, ours, rel_tol=leeway or case.problem.tolerance, abs_tol=0 if leeway else ABSOLUTE_TOLERANCE
            ):
                raise BenchmarkError(f"{case.name}: {name} is {value} ({contestant}) but {ours} (untuned Paraiso)")


def run_rounds(case: Case, contestants: dict[str, Contestant], rounds: int) -> dict[str, list[float]]:
    speeds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        runs = {name: contestant.run() for name, contestant in contestants.items()}
        check_agreement(case, runs)
        for name, run in runs.items():
            speeds[name].append(run.speed)
        figures = ", ".join(f"{name} {run.speed / 1e6:.0f}" for name, run in runs.items())
        print(f"{case.name}: {figures} million cell updates per second", file=sys.stderr)
    return speeds


@cache
def tuned_paraiso(program: Path, problem: Problem, threads: int, budget: str) -> Paraiso:
    scratch = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, scratch)
    tuned = Paraiso(program, problem, threads, Path(scratch) / TUNED)
    tuned.tune(budget)
    return tuned


def race(case: Case, rules: Rules, conditions: str) -> Result:
    problem = case.problem
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as workers:
        folder = Path(scratch)
        untuned = Paraiso(rules.paraiso, problem, rules.threads, folder / UNTUNED)
        print(f"{case.name}: tuning for {rules.budget}, then setting up {' and '.join(case.rivals)}", file=sys.stderr)
        tuned = tuned_paraiso(rules.paraiso, problem, rules.threads, rules.budget)
        contestants: dict[str, Contestant] = {UNTUNED: untuned, TUNED: tuned}
        for name in case.rivals:
            if name == YARDSTICK:
                contestants[name] = Yardstick(problem, rules.threads, folder)
            elif name == ATHENA:
                contestants[name] = Athena(rules.athenas[case.name], problem, rules.threads, folder)
            elif name == BLAST:
                contestants[name] = Blast(
                    tuned_paraiso(rules.paraiso, Blast.problem_for(problem), rules.threads, rules.budget)
                )
            elif name == WITHOUT:
                other = replace(problem, settings=problem.settings + case.without)
                plain = tuned_paraiso(rules.paraiso, other, rules.threads, rules.budget)
                contestants[name] = Without(plain, tuned, case.counts_time)
            elif name in (HYPRE, FFTW):
                contestants[name] = PoissonPeer(name, problem, rules.threads, folder)
            elif name == PLAIN_LOOP:
                contestants[name] = PlainLoop(problem, rules.threads, folder)
            else:
                contestants[name] = workers.enter_context(closing(Peer(name, problem, rules.threads, folder)))

        speeds = run_rounds(case, contestants, rules.rounds)
        cost = tuned.check()
        roof_on_one_thread, roof_on_all_threads = (
            roofline.cell_updates_per_second(cost["operations_per_cell"], cost["bytes_per_cell"], problem.precision)
            for roofline in rules.rooflines
        )
        return Result(
            speeds=speeds,
            settings={name: contestant.settings for name, contestant in contestants.items()},
            speed_on_one_thread=tuned.speed_of_tuned_plan_on_one_thread(),
            roof_on_one_thread=roof_on_one_thread,
            roof_on_all_threads=roof_on_all_threads,
            conditions=conditions,
        )
