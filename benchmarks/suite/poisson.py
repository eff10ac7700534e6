"""Poisson's equation by hypre's PFMG on one rank for each core, and by FFTW. A solve counts as a step."""

import math
import subprocess
from pathlib import Path

from .cases import BENCHMARKS, FFTW, Problem
from .contestants import Run
from .toolchain import json_output, openmp_environment

_AS_ROOT = dict.fromkeys(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"], "1")
_KNOBS = ("relax_type", "rap_type", "sweeps", "skip_relax", "pcg")
_CHOICES = [(2, 1, 1, 1, 1), (2, 1, 2, 1, 1), (2, 1, 1, 0, 1), (2, 1, 1, 1, 0), (1, 1, 1, 1, 1), (1, 0, 1, 1, 1)]


class PoissonPeer:
    def __init__(self, name: str, problem: Problem, threads: int, folder: Path) -> None:
        self._program, self._problem, self._threads = folder / name, problem, threads
        source = BENCHMARKS / "yardsticks" / "poisson.cpp"
        flags = ["-std=c++20", "-O2", "-fopenmp", "-I/usr/include/hypre", "-lHYPRE", "-lfftw3_omp", "-lfftw3"]
        subprocess.run(["mpicxx", source, "-o", self._program, *flags], check=True)
        self._best = () if name == FFTW else max(_CHOICES, key=lambda choice: self._run_with(choice).speed)
        knobs = " ".join(f"{knob}={value}" for knob, value in zip(_KNOBS, self._best, strict=False))
        self.settings = "a periodic box, for scale" if name == FFTW else f"PFMG, {knobs}"

    def run(self) -> Run:
        return self._run_with(self._best)

    def _run_with(self, choice: tuple[int, ...]) -> Run:
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(self._threads)] if choice else []
        method = ["pfmg", *map(str, choice)] if choice else ["fftw"]
        environment = {
            **openmp_environment(1 if choice else self._threads),
            **_AS_ROOT,
            "OMP_PROC_BIND": "false",
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages, which Paraiso asks for
        }
        command: list[str | Path] = [*launcher, self._program, str(self._problem.cells[0]), *method]
        answer = json_output(command, environment, self._program.parent)
        return Run(math.prod(self._problem.cells) / answer["seconds"], {"peak": answer["peak"]} if choice else {})
