"""Gases stay physical unasked: seeded Riemann problems, as hard as users' flows, under every scheme that fits."""

import itertools
import random

import numpy as np
import pytest
from conftest import FULL

RECONSTRUCTIONS = ["piecewise_constant", "plm", "ppm", "weno5"]
INTEGRATORS = ["forward_euler", "vl2", "ssprk2", "ssprk3", "rk4", "lsrk4"]
GENERAL_SOLVERS = ["hll", "rusanov", "force"]
GASES = {
    "euler": ("godunov", ["hllc", "lhllc", *GENERAL_SOLVERS]),
    "mhd": ("constrained_transport", ["hlld", "lhlld", *GENERAL_SOLVERS]),
    "srhd": ("godunov", GENERAL_SOLVERS),
    "isothermal": ("godunov", GENERAL_SOLVERS),
    "isothermal_mhd": ("constrained_transport", ["hlld", *GENERAL_SOLVERS]),
    "srmhd": ("constrained_transport", GENERAL_SOLVERS),
    "grhd": ("godunov", GENERAL_SOLVERS),
    "euler, general_eos": ("godunov", ["hllc", *GENERAL_SOLVERS]),
}

RELATIVISTIC = ["srhd", "srmhd", "grhd"]
DEFINITIONS = {
    "grhd": "spacetime = stationary(0.9, [0.2, 0, 0.1], [[1, 0.1, 0], [0.1, 1.2, 0], [0, 0, 0.9]])",
    "euler, general_eos": "def eos_pressure(rho, e):\n      return rho*e * (gamma - 1) * (1 + 0.2 * e / (1 + abs(e)))",
}

# The box is periodic, so each problem has two jumps, and whatever the totals gain was added by the scheme.
RECIPE = """
use: [{modules}]
grid: {{cells: {cells}, dimension: 3}}
parameters: {{gamma: {gamma}}}
boundary: {{all: periodic}}
define: |
  {definitions}
  inside = (x {slant}) % 1 < 1/2
  start = conserved({left} if inside else {right})
initial: |
  state = start
diagnostics:
  least_density: grid_min(primitive(state).rho)
  least_pressure: grid_min(pressure)
  mass: grid_sum(rho) * volume
  mass_gain: grid_sum(rho - start.rho) * volume
  total_energy: grid_sum({energy}) * volume
  energy_gain: grid_sum({energy} - start.{energy}) * volume
run: {{steps: {steps}}}
"""


def schemes(gas):
    scheme, solvers = GASES[gas]
    for reconstruction, solver, integrator in itertools.product(RECONSTRUCTIONS, solvers, INTEGRATORS):
        if integrator != "forward_euler" or reconstruction == "piecewise_constant":
            yield ", ".join([gas, scheme, reconstruction, solver, integrator])


def up_to(dice, most):
    """Between 1 and `most`, and often that very number."""
    return most ** min(dice.uniform(0, 1.2), 1)


def direction(dice):
    vector = np.array([dice.gauss(0, 1), *(dice.gauss(0, 1) * dice.choice([0, 1]) for _ in range(2))])
    return vector / np.linalg.norm(vector)


def states(dice, gas, gamma):
    densities = dice.sample([1, 1 / up_to(dice, 1e6)], 2)
    scale = 10 ** dice.uniform(-3, 3) if gas in RELATIVISTIC else 1
    pressures = dice.sample([scale, scale / up_to(dice, 1e6)], 2)
    pressures = densities if "isothermal" in gas else pressures
    sides = [{"rho": rho, "p": p} for rho, p in zip(densities, pressures, strict=True)]
    # Neither side's beta falls below 1e-4.
    along = np.sqrt(2 * min(pressures) * up_to(dice, 1e5) / 10) * direction(dice)[0] / np.sqrt(2)
    for side in sides:
        if gas in RELATIVISTIC:
            speed = np.sqrt(1 - up_to(dice, 50) ** -2)
        else:
            speed = np.sqrt(gamma * side["p"] / side["rho"]) * up_to(dice, 1000) / 10
        side["v"] = (speed * direction(dice)).tolist()
        if gas == "grhd":
            side["u"] = (np.array(side.pop("v")) / np.sqrt(1 - speed**2)).tolist()
        if "mhd" in gas:
            across = np.sqrt(side["p"] * up_to(dice, 1e5) / 10) * direction(dice)[:2]
            side["B"] = [float(along), *across.tolist()]
    return sides


def problem(seed):
    dice = random.Random(seed)
    gas = list(GASES)[seed % len(GASES)]
    gamma = dice.choice([4 / 3, 1.4, 5 / 3])
    left, right = states(dice, gas, gamma)
    on_two_axes = dice.random() < 0.25
    if on_two_axes and "mhd" in gas:
        right["B"][:2] = left["B"][:2] = [left["B"][0], left["B"][0] / 2]  # So that div B is 0.
    return RECIPE.format(
        modules=dice.choice(list(schemes(gas))),
        cells=[12, 12] if on_two_axes else [48],
        slant="+ y + 0.01" if on_two_axes else "",
        gamma=gamma,
        definitions=DEFINITIONS.get(gas, "isothermal_speed = 1"),
        energy="rho" if "isothermal" in gas else "energy",
        left=str(left).replace("'", ""),
        right=str(right).replace("'", ""),
        steps=(25 if on_two_axes else 60) * (4 if FULL else 1),
    )


# In problem 525, a stage of lsrk4 overshoots the mass of a magnetised cell.
@pytest.mark.parametrize("seed", range(640) if FULL else [*range(160), 525])
def test_a_random_riemann_problem_stays_physical(solve, seed):
    end = solve(problem(seed))
    assert end.least_density > 0 and end.least_pressure > 0
    assert end.mass_gain == pytest.approx(end.mended_mass, abs=1e-12 * end.mass)
    if hasattr(end, "energy"):
        assert end.energy_gain == pytest.approx(end.mended_energy, abs=1e-12 * end.total_energy)
