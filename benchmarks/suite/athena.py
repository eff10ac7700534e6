"""A build of Athena++ that the user supplies, on the problem and scheme of `blast` or `mhd_wave`."""

import re
import subprocess
from pathlib import Path

from .cases import Problem
from .contestants import BenchmarkError, Run
from .toolchain import openmp_environment

Section = dict[str, object]

_DOMAINS: dict[str, list[tuple[float, float]]] = {"blast": [(-0.5, 0.5)] * 3, "mhd_wave": [(0, 3), (0, 1.5), (0, 1.5)]}
_PROBLEMS: dict[str, Section] = {
    "blast": {"pamb": 0.1, "prat": 100, "radius": 0.1},
    "mhd_wave": {"wave_flag": 0, "amp": 1e-6, "vflow": 0},
}
# Into how many mesh blocks each axis is cut.
_CUTS = ((1, 1, 2), (1, 2, 4), (1, 4, 4), (1, 8, 8), (2, 2, 2), (4, 4, 4))
_TRIAL_STEPS = 3


class Athena:
    """At the fastest of several shapes of mesh block."""

    def __init__(self, program: Path, problem: Problem, threads: int, folder: Path) -> None:
        self._program, self._problem, self._threads, self._folder = program, problem, threads, folder
        self._check_build()
        cuts = [cut for cut in _CUTS if cut[0] * cut[1] * cut[2] >= threads] or [_CUTS[-1]]
        blocks = [tuple(cells // parts for cells, parts in zip(problem.cells, cut, strict=True)) for cut in cuts]
        self._block = max(blocks, key=lambda block: self._run_with(block, _TRIAL_STEPS).speed)
        self.settings = f"mesh blocks of {'x'.join(map(str, self._block))}"

    def run(self) -> Run:
        return self._run_with(self._block, self._problem.steps)

    def _check_build(self) -> None:
        is_mhd = self._problem.recipe == "mhd_wave"
        wanted = {
            "Problem generator": "linear_wave" if is_mhd else "blast",
            "Coordinate system": "cartesian",
            "Equation of state": "adiabatic",
            "Riemann solver": "hlld" if is_mhd else "hllc",
            "Floating-point precision": "double",
            "OpenMP parallelism": "ON",
        }
        said = subprocess.run([self._program, "-c"], capture_output=True, text=True, check=True).stdout
        for name, value in wanted.items():
            if not re.search(rf"{name}:\s+{value}\s", said):
                raise BenchmarkError(f"{self._program} -c must say '{name}: {value}'; see benchmarks/README.md")

    def _input(self, block: tuple[int, ...], steps: int) -> str:
        mesh: Section = {"num_threads": self._threads}
        for axis, (low, high) in enumerate(_DOMAINS[self._problem.recipe], 1):
            mesh |= {f"nx{axis}": self._problem.cells[axis - 1], f"x{axis}min": low, f"x{axis}max": high}
            mesh |= {f"ix{axis}_bc": "periodic", f"ox{axis}_bc": "periodic"}
        sections: dict[str, Section] = {
            "job": {"problem_id": "race"},
            "output1": {"file_type": "hst", "dcycle": steps, "data_format": "%24.16e"},
            "time": {"cfl_number": 0.3, "nlim": steps, "tlim": 1e6, "integrator": "vl2", "xorder": 2},
            "mesh": mesh,
            "meshblock": {f"nx{axis}": cells for axis, cells in enumerate(block, 1)},
            "hydro": {"gamma": 5 / 3},
            "problem": _PROBLEMS[self._problem.recipe],
        }
        return "".join(
            f"<{name}>\n" + "".join(f"{key} = {value}\n" for key, value in section.items())
            for name, section in sections.items()
        )

    def _run_with(self, block: tuple[int, ...], steps: int) -> Run:
        (self._folder / "athinput").write_text(self._input(block, steps))
        history = self._folder / "race.hst"
        history.unlink(missing_ok=True)
        # Huge pages, which Paraiso asks for.
        environment = {**openmp_environment(self._threads), "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        command: list[str | Path] = [self._program, "-i", "athinput"]
        said = subprocess.run(command, env=environment, cwd=self._folder, capture_output=True, text=True, check=True)
        speed = re.search(r"zone-cycles/omp_wsecond = (\S+)", said.stdout)
        if not speed:
            raise BenchmarkError(f"Athena++ gave no speed. It ended with:\n{said.stdout[-1000:]}")
        lines = history.read_text().splitlines()
        last = dict(zip(re.findall(r"\]=(\S+)", lines[1]), map(float, lines[-1].split()), strict=True))
        kinetic = last["1-KE"] + last["2-KE"] + last["3-KE"]
        return Run(float(speed[1]), {"time": last["time"], "total_energy": last["tot-E"], "kinetic_energy": kinetic})
