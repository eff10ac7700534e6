"""Under strict arithmetic, a flow that is symmetric in a mirror or on the diagonal stays so to the last bit."""

import itertools
import random

import numpy as np
import pytest
from conftest import FULL

# The flow is violent enough for the fallback to act. Its values depend on r and q, which every mirror keeps.
RECIPE = """
use: [{modules}]
arithmetic: strict
grid: {{cells: [16, 16], domain: [[-1, 1], [-1, 1]], dimension: 3}}
constants: {{species_count: 3}}
boundary: {{all: periodic}}
define: |
  r = x^2 + y^2
  q = x^2 * y^2
  odd = (x * y) * (x^2 - y^2)
  window = (1 - x^2) * (1 - y^2)
  acceleration = [-x, -y, 1] * window
  w = {{rho: 1 + 9*q if r > 0.2 else 0.01, p: 10 + r if q > 0.1 else 1e-4}}
  v = [-x, -y, 0.3] * (0.6 + sin(9*r) / 10)
  def curl_of(A):
      return [A@(y+1/2) - A@(y-1/2), A@(x-1/2) - A@(x+1/2)]
initial: |
{initial}
run: {{steps: 12}}
"""
GAS = "  state = conserved({rho: w.rho, v: 9*v, p: w.p})"
FIELD = """
  plane = curl_of({potential})
  B = [plane[0], plane[1], {across}]
  state = conserved({{rho: w.rho, v: 9*v, p: w.p, B}})"""
GENERAL = ["hll", "rusanov", "force"]
SETS = {
    "euler": ("euler, godunov", ["hllc", "lhllc", *GENERAL], GAS),
    "euler with terms": (
        "euler, godunov, gravity, viscosity, conduction, passive_species, floors",
        ["hllc"],
        GAS + "\n  species = rho * [q, r/4, 1 - q - r/4]",
    ),
    "mhd along the mirrors": (
        "mhd, constrained_transport",
        ["hlld", "lhlld", *GENERAL],
        FIELD.format(potential="200 * odd * window", across="1 + q"),
    ),
    "mhd through the mirrors": (
        "mhd, constrained_transport",
        ["hlld", "lhlld", *GENERAL],
        FIELD.format(potential="20 * window", across="odd"),
    ),
    "srhd": ("srhd, godunov", GENERAL, "  state = conserved({rho: w.rho, v, p: w.p})"),
    "saint_venant": ("saint_venant, godunov", GENERAL, "  state = conserved({h: w.rho * (r > 0.2), v: 9*v})"),
}
RECONSTRUCTIONS = ["piecewise_constant", "plm", "ppm", "weno5"]
INTEGRATORS = ["vl2", "ssprk2", "ssprk3", "rk4", "lsrk4"]


def schemes():
    dice = random.Random(0)
    for name, (_, solvers, _) in SETS.items():
        for solver, reconstruction in itertools.product(solvers, RECONSTRUCTIONS):
            if FULL or solver not in GENERAL or dice.random() < 0.25:
                settings = [f"limiter={dice.choice(['van_leer', 'minmod', 'mc'])}"] * (reconstruction == "plm")
                settings.append(f"precision={dice.choice(['double', 'single'])}")
                yield name, f"{reconstruction}, {solver}, {dice.choice(INTEGRATORS)}", settings


@pytest.mark.parametrize("name, scheme, settings", schemes(), ids=str)
def test_a_symmetric_flow_stays_so(solve, name, scheme, settings):
    modules, _, initial = SETS[name]
    end = solve(RECIPE.format(modules=f"{modules}, {scheme}", initial=initial), *(f"--set={s}" for s in settings))
    values = end.depth if name == "saint_venant" else end.energy
    assert len(np.unique(values)) > 10
    for image in (values[::-1], values[:, ::-1], values.T):
        assert np.array_equal(values, image)
