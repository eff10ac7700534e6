"""Paraiso, the yardsticks and the peers. Each gets ready once, then does a timed run when asked."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .cases import BENCHMARKS, Problem
from .peers.problems import trace_diagnostics
from .toolchain import compile_program, json_output, openmp_environment

SPEED = "cell_updates_per_second"


class BenchmarkError(Exception):
    """The figures would not mean what they say."""


@dataclass(frozen=True)
class Run:
    speed: float
    diagnostics: dict[str, float]


class Contestant(Protocol):
    settings: str

    def run(self) -> Run: ...


class Paraiso:
    """One recipe with a cache of its own, so that it is untuned until `tune` is called."""

    def __init__(self, program: Path, problem: Problem, threads: int, folder: Path) -> None:
        folder.mkdir()
        self.settings = ""
        self._program, self._problem, self._threads, self._folder = program, problem, threads, folder

    def check(self) -> Any:
        return self._command("check")

    def tune(self, budget: str) -> None:
        self._command("tune", "--budget", budget, "--threads", str(self._threads), "--out", "tuning")

    def run(self) -> Run:
        answer = self._command("run", "--threads", str(self._threads))
        self.settings = " ".join(f"{knob}={str(value).lower()}" for knob, value in answer["plan"].items())
        probes = self._folder / f"{self._problem.recipe}.out" / "probes.npy"
        traces = trace_diagnostics(np.load(probes)["u"][: self._problem.steps]) if probes.exists() else {}
        return Run(answer[SPEED], {"time": answer["time"], **answer["diagnostics"], **traces})

    def speed_of_tuned_plan_on_one_thread(self) -> float:
        return float(self._command("run", "--threads", "1", "--plan", "tuning/plan.yaml")[SPEED])

    def _command(self, verb: str, *options: str) -> Any:
        problem = self._problem
        command: list[str | Path] = [self._program, verb, problem.file]
        command += ["--cells", "x".join(map(str, problem.cells)), "--steps", str(problem.steps)]
        command += [f"--set={setting}" for setting in (f"precision={problem.precision}", *problem.settings)]
        command += ["--json", *options]
        return json_output(command, {**os.environ, "PARAISO_CACHE": str(self._folder / "cache")}, self._folder)


class Blast:
    """A measure for problems that have no peer here: Paraiso's own gas dynamics, tuned on the same grid."""

    def __init__(self, tuned: Paraiso) -> None:
        self._paraiso = tuned
        self.settings = ""

    @staticmethod
    def problem_for(other: Problem) -> Problem:
        return Problem("blast", other.cells, 3 * other.steps)

    def run(self) -> Run:
        speed = self._paraiso.run().speed
        self.settings = f"`{self._paraiso.settings}`"
        return Run(speed, {})


class Without:
    """The same recipe without what is measured, tuned too."""

    def __init__(self, tuned: Paraiso, own: Paraiso, counts_time: bool) -> None:
        self._paraiso = tuned
        self._worth = tuned.run().diagnostics["time"] / own.run().diagnostics["time"] if counts_time else 1
        self.settings = ""

    def run(self) -> Run:
        speed = self._paraiso.run().speed * self._worth
        worth = "" if self._worth == 1 else f", with {1 / self._worth:.0f} steps counted as one"
        self.settings = f"`{self._paraiso.settings}`{worth}"
        return Run(speed, {})


class Yardstick:
    """A recipe's hand-scheduled twin, at the best of its settings."""

    # By recipe: the program, and its settings in the order of its arguments.
    _TWINS = {
        "euler3d": ("euler3d", [{"tile_y": rows} for rows in (16, 32, 64)]),
        "heat3d": ("heat3d", [{"time_block": n, "tile_y": rows} for n, rows in ((24, 36), (12, 51), (8, 17))]),
        "lattice_boltzmann": (
            "lbm3d",
            [{"time_block": n, "tile_y": rows} for n, rows in ((7, 24), (4, 16), (2, 32), (1, 128))],
        ),
        "wave": ("wave3d", [{"time_block": 1, "tile_y": rows} for rows in (32, 96, 192)]),
    }

    def __init__(self, problem: Problem, threads: int, folder: Path) -> None:
        name, choices = self._TWINS[problem.recipe]
        flags = [f"-DCELLS={problem.cells[0]}", *(["-DSINGLE"] if problem.precision == "single" else [])]
        if name != "euler3d":  # the others say where they fuse, and so have the recipe's bits
            flags.append("-ffp-contract=off")
        self._program = compile_program(name, folder, *flags)
        self._steps, self._threads = problem.steps, threads
        self._best = max(choices, key=lambda choice: self._run_with(choice).speed)
        self.settings = " ".join(f"{knob}={value}" for knob, value in self._best.items())

    def run(self) -> Run:
        return self._run_with(self._best)

    def _run_with(self, choice: dict[str, int]) -> Run:
        command: list[str | Path] = [self._program, str(self._steps), *map(str, choice.values())]
        answer = json_output(command, openmp_environment(self._threads), self._program.parent)
        return Run(answer.pop(SPEED), answer)


class PlainLoop:
    """A recipe's work as a plain OpenMP loop at -O3, in the faster of its variants."""

    _VARIANTS = {
        "logistic_map": ["steps outside", "steps inside"],
        "dot_product": ["parallel for", "parallel for simd"],
    }

    def __init__(self, problem: Problem, threads: int, folder: Path) -> None:
        self._program = compile_program("plain_loops", folder, "-O3", f"-I{BENCHMARKS.parent}")
        self._problem, self._threads = problem, threads
        variants = self._VARIANTS.get(problem.recipe, ["parallel for"])
        self._best = max(range(len(variants)), key=lambda variant: self._run_with(variant).speed)
        self.settings = variants[self._best]

    def run(self) -> Run:
        return self._run_with(self._best)

    def _run_with(self, variant: int) -> Run:
        problem = self._problem
        command: list[str | Path] = [
            self._program,
            problem.recipe,
            *map(str, (problem.cells[0], problem.steps, variant)),
        ]
        # Huge pages, which Paraiso asks for.
        environment = {**openmp_environment(self._threads), "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        answer = json_output(command, environment, self._program.parent)
        return Run(answer.pop(SPEED), answer)


class Peer:
    """Another stencil compiler, in a worker process that sleeps between runs."""

    def __init__(self, name: str, problem: Problem, threads: int, folder: Path) -> None:
        environment = {
            **openmp_environment(threads),
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages, which the other contestants ask for
            "OPENBLAS_NUM_THREADS": "1",
            "TMPDIR": str(folder),
            "XDG_CACHE_HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder),
        }
        command = [sys.executable, "-m", "suite.peers.worker", name, json.dumps(asdict(problem))]
        self._name = name
        self._worker = subprocess.Popen(
            command, env=environment, cwd=BENCHMARKS, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.settings: str = self._reply()

    def run(self) -> Run:
        print(file=self._worker.stdin, flush=True)
        return Run(**self._reply())

    def close(self) -> None:
        self._worker.communicate()

    def _reply(self) -> Any:
        assert self._worker.stdout
        line = self._worker.stdout.readline()
        if not line:
            raise BenchmarkError(f"the worker for {self._name} ended with status {self._worker.wait()}")
        return json.loads(line)
