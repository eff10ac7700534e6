"""The isothermal, general and relativistic gases against linear theory and exact solutions."""

import numpy as np
import pytest
from conftest import only_in_full, rows

WAVE = """
use: [{modules}, plm, vl2]
grid: {{cells: [16], dimension: 3}}
constants: {{limiter: central}}
boundary: {{all: periodic}}
define: |
  def central(a, b):
      return (a + b) / 4
  {more}
  wave = 1e-6 * sin(2*pi * (x - {speed} * t))
  exact = conserved({{{state}}})
initial: |
  state = exact
diagnostics:
  error: grid_mean(abs(mom[0] - exact.mom[0]) + abs(mom[1] - exact.mom[1]) + abs(mom[2] - exact.mom[2])) / 1e-6
run: {{until: 0.5 / abs({speed})}}
"""


def sound(modules, speed, more="", inertia=1):
    """A density of 1 and a pressure of 0.6. `inertia` is the enthalpy."""
    return modules, speed, more, f"rho: 1 + wave, v: [{speed} * wave, 0, 0], p: 0.6 + {inertia * speed**2} * wave"


def magnetosonic(modules, more, sign):
    """For a density and a speed of sound of 1, in the field (1, 1, 0)."""
    speed = np.sqrt((3 + sign * np.sqrt(5)) / 2)
    bent = speed**2 / (speed**2 - 1)
    flow = f"[{speed}, {-bent / speed}, 0] * wave"
    return modules, speed, more, f"rho: 1 + wave, v: {flow}, p: 0.6 + wave, B: [1, 1 + {bent} * wave, 0]"


def alfven(modules, more, inertia):
    speed = 1 / np.sqrt(inertia)
    return modules, speed, more, f"rho: 1, v: [0, 0, -{speed} * wave], p: 0.6, B: [1, 1, wave]"


def curved_sound():
    """Flat space in coordinates that are stretched by 2, slowed by 0.8 and slide at 0.1."""
    speed = np.sqrt(1 / 2.5)
    more = "spacetime = stationary(0.8, [0.1, 0, 0], [[4, 0, 0], [0, 1, 0], [0, 0, 1]])"
    return "grhd, godunov, hll", 0.4 * speed - 0.1, more, f"rho: 1 + wave, u: [{2 * speed} * wave, 0, 0], p: 0.6 + wave"


ISOTHERMAL, TIED = "isothermal_speed = 1", "constrained_transport"
# Its bulk modulus at that state is 1.4 * 0.5 + 2 * 0.1 + 0.4 * 0.1 = 0.94.
STIFF = "def eos_pressure(rho, e):\n      return 0.4 * rho * e + 0.1 * rho^2"
ACROSS = np.sqrt(2 / 3.5)
WAVES = {
    "isothermal": sound("isothermal, godunov, hll", 1, ISOTHERMAL),
    "isothermal fast": magnetosonic(f"isothermal_mhd, {TIED}, hlld", ISOTHERMAL, 1),
    "isothermal slow": magnetosonic(f"isothermal_mhd, {TIED}, hlld", ISOTHERMAL, -1),
    "isothermal slow by hll": magnetosonic(f"isothermal_mhd, {TIED}, hll", ISOTHERMAL, -1),
    "isothermal Alfven": alfven(f"isothermal_mhd, {TIED}, hlld", ISOTHERMAL, 1),
    "general": sound("euler, general_eos, godunov, hllc", np.sqrt(0.94), STIFF),
    "general Alfven": alfven(f"mhd, general_eos, {TIED}, hlld", STIFF, 1),
    "relativistic Alfven": alfven(f"srmhd, {TIED}, hll", "", 2.5 + 2),
    "relativistic fast": (
        f"srmhd, {TIED}, hll",
        ACROSS,
        "",
        f"rho: 1 + wave, v: [{ACROSS} * wave, 0, 0], p: 0.6 + wave, B: [0, 1 + wave, 0]",
    ),
    "in a metric": curved_sound(),
}


@pytest.mark.parametrize("name", WAVES)
def test_linear_waves_converge_at_second_order(solve, name):
    text = WAVE.format(**dict(zip(["modules", "speed", "more", "state"], WAVES[name], strict=True)))
    coarse, fine = (solve(text, f"--cells={cells}").error for cells in (24, 48))
    assert fine < 0.02 and coarse / fine > 3.6


TUBE = """
use: [{modules}, plm, vl2]
grid: {{cells: [{cells}], dimension: 3}}
boundary: {{all: outflow}}
{more}
initial: |
  state = conserved({left} if x < 1/2 else {right})
run: {{until: {until}}}
"""
SOD = {"left": "{rho: 1, v: [0, 0, 0], p: 1}", "right": "{rho: 0.125, v: [0, 0, 0], p: 0.1}", "cells": 32, "until": 0.1}
IDEAL = "define: |\n  def eos_pressure(rho, e):\n      return "
# The logarithm of an ideal gas's pressure is linear in those of rho and e, so two rows are exact.
TABLE = "tables: {eos: {values: [[0, 1], [2, 3]]}}\n"


@pytest.mark.parametrize(
    "more",
    [
        IDEAL + "2/3 * rho * e",
        IDEAL + "2/3 * rho * e\n  def eos_energy(rho, p):\n      return 1.5 * p / rho",
        TABLE + IDEAL + "2/3 * exp(interpolate(eos, [log(rho), log(e)], [[0, 2], [0, 1]]))",
    ],
)
def test_an_ideal_gas_as_a_general_one(solve, more):
    wanted = solve(TUBE.format(modules="euler, godunov, hllc", more="", **SOD))
    end = solve(TUBE.format(modules="euler, general_eos, interpolation, godunov, hllc", more=more, **SOD))
    assert end.energy == pytest.approx(wanted.energy, rel=1e-9)


def test_an_equation_of_state_in_c(solve, paraiso):
    (paraiso.folder / "gas.c").write_text(
        "double eos_pressure(double rho, double e) { return 2.0 / 3 * rho * e; }\n"
        "double eos_energy(double rho, double p) { return 1.5 * p / rho * (1 + 1e-5); }\n"
    )
    more = "extern: {eos_pressure: {arguments: 2}, eos_energy: {arguments: 2}}"
    wanted = solve(TUBE.format(modules="euler, godunov, hllc", more="", **SOD))
    end = solve(TUBE.format(modules="euler, general_eos, godunov, hllc", more=more, **SOD), "--link=gas.c")
    # The planted factor shows that the given inverse is the one in use.
    assert end.energy.sum() / wanted.energy.sum() == pytest.approx(1 + 1e-5, abs=1e-8)


def test_tables_are_read_between_and_beyond_their_entries(solve):
    end = solve("""
        use: [interpolation]
        grid: {cells: [8], domain: [[-1, 7]]}
        tables:
          falling: {values: [[4, 0, 1], [1, 6, 1], [0, 7, 3]]}
          squares: {values: [0, 1, 4]}
          cube: {values: [[[0, 1], [2, 3]], [[4, 5], [6, 15]]]}
        fields: {a: real, b: real, c: real}
        initial: |
          a = interpolate_rows(falling, x, 1)
          b = interpolate(squares, [x], [[0, 4]])
          c = interpolate(cube, [x, 0.25, 0.5], [[0, 1], [0, 1], [0, 1]])
    """)
    x = np.arange(8) - 0.5
    assert end.a == pytest.approx(np.where(x < 1, 7 - x, 8 - 2 * x))
    assert end.b == pytest.approx(np.where(x < 2, x / 2, 1.5 * x - 2))
    assert end.c == pytest.approx(4 * x + 2 * 0.25 + 0.5 + 8 * x * 0.25 * 0.5)


def test_an_isothermal_shock_compresses_by_the_square_of_its_mach_number(solve):
    sides = {"left": "{rho: 1, v: [8/3, 0, 0]}", "right": "{rho: 1, v: [-8/3, 0, 0]}", "cells": 64, "until": 0.8}
    end = solve(TUBE.format(modules="isothermal, godunov, hll", more="parameters: {isothermal_speed: 1}", **sides))
    assert end.rho[22:42] == pytest.approx(9, rel=0.02)


def test_the_isothermal_hlld_keeps_a_standing_alfven_wave_sharp(solve):
    left, right = "{rho: 1, v: [1, 1, 0], B: [1, 1, 0]}", "{rho: 1, v: [1, 0, 1], B: [1, 0, 1]}"
    modules, more = f"isothermal_mhd, {TIED}, hlld", "parameters: {isothermal_speed: 1}"
    end = solve(TUBE.format(modules=modules, more=more, left=left, right=right, cells=16, until=0.1))
    assert end.mom[:, 2] == pytest.approx([0] * 8 + [1] * 8, abs=1e-13)


def test_a_speed_of_sound_that_varies_holds_an_even_pressure_still(solve):
    text = """
        use: [isothermal, godunov, plm, hll, vl2]
        grid: {cells: [16]}
        boundary: {all: periodic}
        define: isothermal_speed = 1 + sin(2*pi*x) / 4
        initial: rho = 1 / isothermal_speed^2
        run: {until: 0.2}
    """
    coarse, fine = (np.abs(solve(text, f"--cells={cells}").mom).mean() for cells in (32, 64))
    assert fine < 2e-3 and coarse / fine > 3.5


@pytest.mark.parametrize("precision, error", [("double", 1e-6), ("single", 0.02)])
def test_relativistic_mhd_finds_its_primitive_values_again(solve, precision, error):
    end = solve(f"""
        use: [srmhd]
        precision: {precision}
        grid: {{cells: [5000], dimension: 3}}
        fields: {{miss: real}}
        initial: |
          reach = 1 if machine_epsilon < 1e-10 else 1/3
          u = [random_normal() * 10^(reach * (3 * random() - 1.5)) for i]
          w = {{rho: 1, v: u / sqrt(1 + u[i]*u[i]), p: 10^(reach * (6 * random() - 3))}}
          w.B = [random_normal() * 10^(reach * (4 * random() - 2.5)) for i]
          found = primitive(conserved(w))
          miss = max(abs(found.rho - 1), abs(found.p - w.p) / (1 + w.p), max(abs(found.v - w.v)))
    """)
    assert end.miss.max() < error


@only_in_full
def test_a_neutron_star_keeps_its_central_density_for_ten_dynamical_times(paraiso):
    paraiso("run", "tov_star", "--cells=24x24x24", "--out=star")
    log = rows(paraiso.folder / "star/diagnostics.csv")
    densities = np.array([float(row["central_density"]) for row in log])
    assert float(log[-1]["time"]) == 250 and np.abs(densities / densities[0] - 1).max() < 0.01


def test_a_star_meets_the_constraints_only_with_its_matter(solve):
    words = ["--cells=6x6x6", "--steps=0", "--set=grid.domain=[[0,3],[0,3],[0,3]]"]
    inside = "--set=diagnostics.miss=grid_max(abs(hamiltonian_constraint) if norm(position) < 2 else 0)"
    # 16 pi times the central energy density is 0.073.
    assert solve("tov_star", *words, inside).miss < 1e-4
