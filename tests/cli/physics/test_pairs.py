"""Every equation set meets every solver, term and geometry. A pair is right, or is refused at `use` with advice."""

import random
import re

import numpy as np
import pytest
from conftest import FULL

FLAT = "spacetime = stationary(1, [0, 0, 0], [[kronecker[i, j] for j] for i])"
GAS = "rho: 1 + ripple, v: flow, p: 1 + ripple"
FIELD = ", B: [0, 0, 0.5 * (1 + ripple)]"
# The modules of a set, its primitive values, and the fields whose integrals a closed box keeps.
WITHOUT_HEAT = "rho: 1 + ripple, v: flow"
SETS = {
    "euler": ("euler, godunov", GAS, ["rho", "energy"]),
    "mhd": ("mhd, constrained_transport", GAS + FIELD, ["rho", "energy"]),
    "isothermal": ("isothermal, godunov", WITHOUT_HEAT, ["rho"]),
    "isothermal_mhd": ("isothermal_mhd, constrained_transport", WITHOUT_HEAT + FIELD, ["rho"]),
    "general_eos": ("euler, general_eos, godunov", GAS, ["rho", "energy"]),
    "general_mhd": ("mhd, general_eos, constrained_transport", GAS + FIELD, ["rho", "energy"]),
    "srhd": ("srhd, godunov", GAS, ["rho", "energy"]),
    "srmhd": ("srmhd, constrained_transport", GAS + FIELD, ["rho", "energy"]),
    "grhd": ("grhd, godunov", "rho: 1 + ripple, u: flow, p: 1 + ripple", ["rho", "energy"]),
    "m1": ("m1, godunov", "E: 1 + ripple, v: flow", ["radiation"]),
    "saint_venant": ("saint_venant, godunov", "h: 1 + ripple, v: flow", ["depth"]),
}
IDEAL = {"euler", "mhd"}
MAGNETISED = {"mhd", "isothermal_mhd", "general_mhd"}
NEWTONIAN = IDEAL | MAGNETISED | {"isothermal", "general_eos"}
GASES = NEWTONIAN | {"srhd", "srmhd", "grhd"}
SOLVERS = {
    **dict.fromkeys(["hll", "rusanov", "force"], set(SETS)),
    **dict.fromkeys(["hllc", "lhllc"], {"euler", "general_eos"}),
    "hlld": MAGNETISED,
    "lhlld": {"mhd", "general_mhd"},
}
GEOMETRIES = dict.fromkeys(["cylindrical", "polar", "spherical"], set(SETS) - {"grhd"})
TERMS = {
    **dict.fromkeys(["gravity", "self_gravity", "well_balanced", "viscosity", "driving"], NEWTONIAN),
    **dict.fromkeys(["shearing_box", "orbital_advection"], NEWTONIAN),
    **dict.fromkeys(["floors", "passive_species"], GASES),
    **dict.fromkeys(["conduction", "cooling", "reactions", "radiation_hydrodynamics"], IDEAL),
    **dict.fromkeys(["resistivity", "ambipolar_diffusion", "hall"], MAGNETISED),
    "aligned_conduction": {"mhd"},
    "general_eos": IDEAL | {"general_eos", "general_mhd"},
    "grey_medium": {"m1"},
    "bathymetry": {"saint_venant"},
}
SUITS = SOLVERS | GEOMETRIES | TERMS
# These do work on the gas or take heat from it, and all but the last keep an even state as it is.
SOURCES = ["gravity", "well_balanced", "self_gravity", "shearing_box", "orbital_advection", "grey_medium"]
SOURCES += ["radiation_hydrodynamics", "cooling", "driving"]
STARTS = {
    "radiation_hydrodynamics": "radiation = 1",
    "grey_medium": "temperature = 1",
    "passive_species": "species = rho / 2",
    "reactions": "species = rho / 2",
}

RECIPE = """use: [{modules}]
grid: {{cells: [8, 8], domain: [[1, 2], [1, 2]], dimension: 3}}
constants: {{size: 0.2}}
boundary: {{x: {rule}, y: {other_rule}}}
tables: {{cooling_table: {{values: [[2, 0], [3, 1]]}}}}
define: |
  ripple = size * cos(2*pi * x) * cos(2*pi * y)
  flow = size * [sin(2*pi * x), sin(2*pi * y), 0] / 2 + [0, {shear}, 0]
  {flat}
  isothermal_speed = 1
  def eos_pressure(rho, e):
      return 0.4 * rho * e + 0.1 * rho^2
  acceleration = [size, 0, 0]
  equilibrium = {{{even}}}
  absorption = 1
  scattering = 1
  chemical_energy = [0]
  def reaction_rates(rho, T, X):
      return -size * X
initial: |
  state = conserved({{{primitive}}})
  {start}
diagnostics:
  totals: "grid_integral([{totals}])"
"""


def recipe(gas, other):
    modules, primitive, kept = SETS[gas]
    is_sheared = other in ("shearing_box", "orbital_advection")
    more = "shearing_box, orbital_advection" if other == "orbital_advection" else other
    return RECIPE.format(
        modules=f"{modules}, plm, vl2, {'' if other in SOLVERS else 'hll, '}{more}",
        rule="sheared" if is_sheared else "reflect",
        other_rule="reflect" if other in GEOMETRIES else "periodic",
        shear="-1.5 * x" if is_sheared else 0,
        flat=FLAT if gas == "grhd" else "",
        even=primitive.replace("1 + ripple", "exp(size * x)").replace("flow", "[0, 0, 0]"),
        primitive=primitive,
        start=STARTS.get(other, ""),
        totals=", ".join(kept[:1] if other in SOURCES else kept),
    )


PAIRS = [(gas, other) for gas in SETS for other in SUITS]
SUITED = [(gas, other) for gas, other in PAIRS if gas in SUITS[other]]


@pytest.mark.parametrize("gas, other", [pair for pair in PAIRS if pair not in SUITED])
def test_a_misfit_is_refused_with_what_to_use(paraiso, gas, other):
    message = paraiso("check", paraiso.recipe(recipe(gas, other)), status=2).stderr
    assert message.startswith("recipe.yaml:1:")
    assert re.search(r"`\w+`|the library has '|follow the flow", message), message


@pytest.mark.parametrize("gas, other", SUITED if FULL else random.Random(0).sample(SUITED, 16))
def test_a_pair_conserves_and_leaves_an_even_state_alone(solve, gas, other):
    text = recipe(gas, other)
    start, end = (solve(text, f"--steps={steps}") for steps in (0, 3))
    name = SETS[gas][2][0]
    assert np.abs(getattr(end, name) - getattr(start, name)).max() > 1e-6 and end.mended_cells == 0
    if other != "grey_medium":
        assert end.totals == pytest.approx(start.totals, rel=1e-13)
    if other != "driving" and not (other in GEOMETRIES and "mhd" in gas):  # An even B_z or B_φ is not at rest in each.
        start, end = (vars(solve(text, f"--steps={steps}", "--set=size=0")) for steps in (0, 3))
        for field in {"rho", "mom", "energy", "radiation", "depth", "discharge", "B"} & set(start):
            # The energy of a shear flow is not linear, so a reconstruction misses it at second order.
            assert end[field] == pytest.approx(start[field], abs=1e-2 if "sheared" in text else 1e-13), field


def test_a_module_of_ones_own_refuses_and_overrules(paraiso):
    paraiso.recipe("use: [finite_volume]\nparameters: {cfl: 0.125}\nrefuses: {srhd: keep it slow}", "mine.yaml")
    text = "use: [mine.yaml, {}, godunov, plm, hll, vl2]\ngrid: {{cells: [4]}}\nboundary: {{all: periodic}}\n"
    text += "initial: 'state = conserved({{rho: 1, v: [0], p: 0.6}})'\nrun: {{steps: 1}}"
    done = paraiso.json("run", paraiso.recipe(text.format("euler")), "--backend=reference")
    assert done["time"] == pytest.approx(0.125 / 4)
    message = paraiso("check", paraiso.recipe(text.format("srhd")), status=2).stderr
    assert "1:18: error: 'mine.yaml' and 'srhd' cannot be used together" in message and "keep it slow" in message
