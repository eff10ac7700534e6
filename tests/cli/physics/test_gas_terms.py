"""The terms that add to a gas, each against an exact solution, and all at once."""

import numpy as np
import pytest
from exact import centres

K = 2 * np.pi
GASES = pytest.mark.parametrize(
    "gas", ["euler, godunov, plm, hllc, vl2", "mhd, constrained_transport, plm, hlld, vl2"], ids=["euler", "mhd"]
)


def recipe(gas, terms, start, *lines, cells="32", then=""):
    return "\n".join(
        [
            f"use: [{gas}, {terms}]",
            f"grid: {{cells: [{cells}], dimension: 3}}",
            "boundary: {all: periodic}",
            "diagnostics: {mean_pressure: grid_sum(pressure) * volume}",
            f"initial: |\n  state = conserved({{{start}, B: [0, 0, 1e-3]}})\n  {then}",
            *lines,
        ]
    )


def amplitude(values, wave):
    return (values * wave).sum() / (wave * wave).sum()


@GASES
def test_a_gas_falls_freely_and_is_not_heated(solve, gas):
    text = recipe(gas, "gravity", "rho: 2, v: [0, 0, 0], p: 1", "define: acceleration = [-3, 0, 1]", cells="8")
    end = solve(text, "--until=0.5")
    assert end.mom == pytest.approx(np.tile([-3, 0, 1], (8, 1)))
    assert end.mean_pressure == pytest.approx(1, rel=1e-12)


@GASES
def test_viscosity_turns_an_oblique_shear_into_heat(solve, gas):
    start = "rho: 2, v: 0.01 * [1, -1, 1] * sin(2*pi * (x + y)), p: 1"
    end = solve(recipe(gas, "viscosity", start, cells="24, 24"), "--set=kinematic_viscosity=0.05", "--until=0.1")
    kept = np.exp(-0.05 * 2 * K**2 * 0.1)
    wave = 0.02 * np.sin(K * np.add.outer(centres(24), centres(24)))
    assert [amplitude(end.mom[..., n], wave) for n in range(3)] == pytest.approx([kept, -kept, kept], rel=0.01)
    assert end.mean_pressure - 1 == pytest.approx(2 / 3 * 1.5e-4 * (1 - kept**2), rel=0.03)


@GASES
@pytest.mark.parametrize(
    "term, setting, share", [("viscosity", "kinematic_viscosity", 4 / 3), ("conduction", "thermal_diffusivity", 2 / 3)]
)
def test_sound_is_absorbed_at_the_classical_rate(solve, gas, term, setting, share):
    """Landau & Lifshitz, Fluid Mechanics, section 79."""
    start = "rho: 1 + 1e-5 * sin(2*pi*x), v: [1e-5 * sin(2*pi*x), 0, 0], p: 0.6 + 1e-5 * sin(2*pi*x)"
    end = solve(recipe(gas, term, start, cells="48"), f"--set={setting}=0.008", "--until=1")
    kept = amplitude(end.mom[:, 0], 1e-5 * np.sin(K * centres(48)))
    assert -np.log(kept) == pytest.approx(share * 0.008 * K**2 / 2, rel=0.04)


@GASES
def test_species_drift_with_the_gas(solve, gas):
    start = "rho: 1 + sin(4*pi*x)/2, v: [-2, 0, 0], p: 1"
    text = recipe(gas, "passive_species", start, cells="64", then="species = rho * [0.3, sin(pi*x)^2]")
    end = solve(text, "--set=species_count=2", "--until=0.125")
    assert end.species[:, 0] / end.rho == pytest.approx(0.3, rel=1e-13)
    assert end.species[:, 1] / end.rho == pytest.approx(np.sin(np.pi * (centres(64) + 0.25)) ** 2, abs=0.01)
    assert end.species[:, 1].mean() == pytest.approx(0.5, rel=1e-13)


TABLE = np.array([[1, 0.5], [2, 4], [4, 8], [16, 2]])  # The exponents are 3, 1 and -1.


@GASES
@pytest.mark.parametrize("start, time", [(20, 0.01), (20, 1.2), (20, 1.45), (20, 1.55), (20, 9), (4, 0.1), (0.5, 1)])
def test_cooling_follows_its_table_whatever_the_step(solve, gas, start, time):
    lines = [f"tables: {{cooling_table: {{values: {TABLE.tolist()}}}}}"]
    text = recipe(gas, "cooling", f"rho: 6, v: [1, 0, 0], p: {6 * start}", *lines, cells="1")
    end = solve(text, f"--until={time}", "--set=cfl=1e3")
    falling = np.linspace(start, min(start, 1), 200_001)
    rate = 2 / 3 * 6 * np.where(falling > 4, 32 / falling, np.minimum(2 * falling, falling**3 / 2))
    times = np.concatenate([[0], np.cumsum(-np.diff(falling) * 2 / (rate[1:] + rate[:-1]))])
    assert end.mean_pressure / 6 == pytest.approx(np.interp(time, times, falling), rel=1e-6)


@GASES
def test_robertsons_stiff_network(solve, gas):
    """Robertson (1966), with its well-known values at t = 40."""
    network = """define: |
  chemical_energy = [3, 2, 0]
  def reaction_rates(rho, T, X):
      back = 0.04 * X[0] - 1e4 * X[1] * X[2]
      return [-back, back - 3e7 * X[1]^2, 3e7 * X[1]^2]"""
    text = recipe(gas, "reactions", "rho: 2, v: [0, 0, 0], p: 1", network, cells="1", then="species[0] = rho")
    end = solve(text, "--set=species_count=3", "--set=cfl=10", "--until=40")
    fractions = end.species[0] / 2
    assert fractions == pytest.approx([0.7158, 9.186e-6, 0.2842], rel=1e-3)
    assert end.mean_pressure == pytest.approx(1 + 2 / 3 * 2 * (3 - fractions @ [3, 2, 0]))


def test_rates_that_are_not_finite_end_the_run(paraiso):
    text = "use: [rosenbrock]\ngrid: {cells: [3]}\nfields: {u: real}\nstep: u = solve_stiff(log, [u - 1], 1)[0]"
    done = paraiso("run", paraiso.recipe(text), "--steps=1", "--backend=reference", status=1)
    assert "rates of a stiff system are not finite" in done.stderr


@GASES
def test_floors_fill_a_vacuum(solve, gas):
    gas = gas.replace("plm", "weno5").replace("vl2", "rk4")
    start = "rho: 1, v: [30 * sin(2*pi*x), 0, 0], p: 1e-4"
    assert 0 < solve(recipe(gas, "algebra", start), "--steps=60").rho.min() < 0.3
    end = solve(recipe(gas, "floors", start), "--steps=60", "--set=density_floor=0.3")
    assert end.rho.min() == 0.3 and np.isfinite(end.energy).all()
    assert end.floor_mass + end.mended_mass == pytest.approx(end.rho.mean() - 1)


@GASES
def test_floors_leave_other_cells_alone(solve, gas):
    start = "rho: 1 + x, v: [x, 1, 0], p: 2 - x"
    with_floors, without = (solve(recipe(gas, terms, start), "--steps=5") for terms in ("floors", "algebra"))
    assert with_floors.energy == pytest.approx(without.energy, rel=1e-14)


@GASES
def test_all_terms_add_to_one_gas(solve, gas):
    lines = """
parameters: {thermal_diffusivity: 1e-2}
constants: {species_count: 2}
tables: {cooling_table: {values: [[0.1, 0.3], [10, 0.3]]}}
define: |
  acceleration = [0, 0, 2]
  chemical_energy = [1, 0]
  def reaction_rates(rho, T, X):
      return [-5, 5] * X[0]
"""
    terms = "gravity, viscosity, conduction, passive_species, reactions, cooling, floors"
    text = recipe(gas, terms, "rho: 1, v: [1, 0, 0], p: 1", lines, cells="4, 3", then="species[0] = rho")
    end = solve(text, "--until=0.2")
    assert end.mom[..., 2] == pytest.approx(0.4)
    assert end.mean_pressure == pytest.approx(1 + 2 / 3 * (1 - np.exp(-1) - 0.3 * 0.2), rel=1e-4)
