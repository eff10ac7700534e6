"""What is measured, against whom, and what counts as the same answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
YARDSTICK = "yardstick"
PLAIN_LOOP = "plain loop"
BLAST = "tuned blast"
ATHENA = "Athena++"
HYPRE = "hypre"
FFTW = "FFTW"  # It solves another problem, so it is only there for scale.
WITHOUT = "the same without"


@dataclass(frozen=True)
class Problem:
    recipe: str
    cells: tuple[int, ...]
    steps: int
    precision: str = "double"
    settings: tuple[str, ...] = ()  # for --set
    amplification: float = 1  # of rounding errors

    @property
    def file(self) -> Path:
        """The benchmarks' own recipe, or else the shipped one."""
        own = BENCHMARKS / "recipes" / f"{self.recipe}.yaml"
        return own if own.exists() else next((BENCHMARKS.parent / "recipes").rglob(own.name))

    @property
    def tolerance(self) -> float:
        """The relative difference in a diagnostic that rounding explains."""
        return self.amplification * (2e-5 if self.precision == "single" else 1e-11)


@dataclass(frozen=True)
class Case:
    name: str
    subject: str
    problem: Problem
    rivals: tuple[str, ...]  # the fastest of them is the baseline
    target: float | None  # the wanted ratio of tuned Paraiso to the baseline
    has_roofline: bool = True
    # For a rival whose scheme differs in details: how far a diagnostic may then stray, as a share of it.
    leeway: Mapping[str, float] = field(default_factory=dict)
    without: tuple[str, ...] = ()  # the settings that make that rival
    counts_time: bool = False  # Whether that rival's speed counts by the time that its steps cover.

    @property
    def title(self) -> str:
        cells = self.problem.cells
        return f"{self.subject}, {cells[0]}{('', '²', '³')[len(cells) - 1]}"

    def shrunk(self) -> "Case":
        return replace(self, problem=replace(self.problem, cells=(32,) * len(self.problem.cells)))


def _cube(side: int) -> tuple[int, ...]:
    return (side,) * 3


_GAS = "euler, godunov, plm, hllc, vl2"
_HEAT_PEERS = ("Devito", "pystencils")
_ENERGIES = (
    "diagnostics.total_energy=grid_sum(energy) * volume",
    "diagnostics.kinetic_energy=grid_sum(sum(mom^2) / rho) * volume / 2",
)


def _moving_gas(name: str, integrator: str) -> Case:
    modules = f"use=[euler, godunov, {name}, hllc, {integrator}]"
    problem = Problem("moving_gas", _cube(128), 10, settings=(modules,))
    return Case(f"moving_{name}", f"Moving gas, {name.upper()}", problem, (BLAST,), None)


CASES = (
    Case(
        "blast",
        "Blast wave",
        Problem("blast", _cube(128), 20, settings=_ENERGIES),
        (ATHENA,),
        8.0,
        leeway={"time": 0.02, "kinetic_energy": 0.03},
    ),
    Case(
        "mhd",
        "MHD wave",
        Problem("mhd_wave", _cube(128), 10, settings=_ENERGIES),
        (ATHENA,),
        8.0,
        leeway={"time": 1e-6, "kinetic_energy": 1e-3},
    ),
    _moving_gas("plm", "vl2"),
    _moving_gas("ppm", "ssprk3"),
    _moving_gas("weno5", "ssprk3"),
    Case("isothermal", "Isothermal blast", Problem("isothermal_blast", _cube(128), 20), (BLAST,), 1.3),
    Case("srmhd", "Relativistic MHD", Problem("relativistic_mhd", _cube(128), 6), (BLAST,), None, False),
    Case("euler3d", "Euler", Problem("euler3d", _cube(128), 20), (YARDSTICK,), 1.05),
    Case("heat3d", "Heat, periodic", Problem("heat3d", _cube(384), 48), (YARDSTICK,), 0.9),
    Case("wave3d", "Wave, by hand", Problem("wave", _cube(384), 24), (YARDSTICK,), 0.9),
    Case("wave3d_single", "Wave, single, by hand", Problem("wave", _cube(384), 24, "single"), (YARDSTICK,), 0.9),
    Case("lbm3d", "D3Q19, by hand", Problem("lattice_boltzmann", _cube(128), 48), (YARDSTICK,), 0.9),
    Case("heat_box", "Heat, walls", Problem("heat_walls", _cube(384), 48), _HEAT_PEERS, 1.8),
    Case("heat_plate", "Heat, walls", Problem("heat_walls", (8192, 8192), 48), _HEAT_PEERS, 2.0),
    Case("wave_single", "Wave, single", Problem("wave", _cube(384), 24, "single"), ("Devito",), 1.6),
    Case("wave_double", "Wave, double", Problem("wave", _cube(384), 24), ("Devito",), 1.6),
    Case("lattice_boltzmann", "D3Q19", Problem("lattice_boltzmann", _cube(128), 48), ("lbmpy",), 1.0),
    Case("lattice_channel", "D3Q19, walls", Problem("lattice_channel", _cube(128), 48), ("lbmpy",), 1.0),
    Case("elastic", "Elastic wave, walls", Problem("elastic", _cube(192), 24), (BLAST,), None),
    Case("bssn", "BSSN, RK4", Problem("puncture", _cube(96), 3), (BLAST,), None),
    Case(
        "poisson",
        "Poisson solves, walls",
        Problem("poisson", _cube(256), 4, amplification=100),
        (HYPRE, FFTW),
        4.0,
        False,
    ),
    Case(
        "collapse",
        "Self-gravity",
        Problem("collapse", _cube(128), 20),
        (WITHOUT,),
        1 / 3,
        False,
        without=(f"use=[{_GAS}]",),
    ),
    Case(
        "viscous",
        "Super time steps",
        Problem("viscous_gas", _cube(96), 6),
        (WITHOUT,),
        4.0,
        False,
        without=(f"use=[{_GAS}, viscosity]",),
        counts_time=True,
    ),
    Case("shot", "Wave with a shot", Problem("shot", _cube(384), 48, amplification=100), ("Devito",), 1.6),
    Case(
        "shot_cost",
        "Sources and receivers",
        Problem("shot", _cube(384), 48, amplification=100),
        (WITHOUT,),
        0.9,
        False,
        without=("fires=false", "probes="),
    ),
    Case(
        "tracers",
        "A million tracers",
        Problem("traced_blast", _cube(128), 60),
        (WITHOUT,),
        1 / 1.6,
        False,
        without=("equations=",),
    ),
    Case("life", "Life", Problem("life", (4096, 4096), 192, "single", amplification=0), (PLAIN_LOOP,), 2.0),
    Case(
        "mandelbrot",
        "Mandelbrot",
        Problem("mandelbrot", (1024, 1024), 2, amplification=1e7),
        (PLAIN_LOOP,),
        2.0,
        has_roofline=False,
    ),
    Case(
        "logistic_map", "Logistic map", Problem("logistic_map", (2**22,), 1024, settings=("r=3.5",)), (PLAIN_LOOP,), 2.0
    ),
    Case("dot_product", "Dot product", Problem("dot_product", (2**24,), 50), (PLAIN_LOOP,), 0.8),
    Case("floyd_warshall", "Floyd-Warshall", Problem("floyd_warshall", (1024, 1024), 1024), (PLAIN_LOOP,), 0.8),
)
