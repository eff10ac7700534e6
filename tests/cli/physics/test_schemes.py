"""Equation sets, reconstructions, Riemann solvers and integrators, in combination."""

import itertools
import re

import numpy as np
import pytest
from conftest import FULL, shipped
from exact import centres, orders, sod_error

RECONSTRUCTIONS = {"piecewise_constant": 1, "plm": 2, "ppm": 4, "weno5": 5}
INTEGRATORS = {"vl2": 2, "ssprk2": 2, "ssprk3": 3, "rk4": 4, "lsrk4": 4}
ANY_EQUATIONS = ["hll", "rusanov", "force"]
GASES = {"euler": "euler, godunov", "mhd": "mhd, constrained_transport", "srhd": "srhd, godunov"}


def schemes(fluxes, integrators=tuple(INTEGRATORS)):
    """Every triple, or enough of them to hold every pair. Forward Euler is stable only at first order."""
    triples = [
        (reconstruction, flux, integrator)
        for r, reconstruction in enumerate(RECONSTRUCTIONS)
        for i, integrator in enumerate(integrators)
        for f, flux in enumerate(fluxes)
        if FULL or f == (r + i) % len(fluxes)
    ]
    triples += [("piecewise_constant", flux, "forward_euler") for flux in fluxes]
    return pytest.mark.parametrize("scheme", [", ".join(triple) for triple in triples])


def with_scheme(name, modules):
    """A shipped recipe, with another list of modules."""
    return re.sub(r"(?m)^use: .*", f"use: [{modules}]", shipped(name).read_text())


def is_first_order(scheme):
    return scheme.startswith("piecewise_constant")


@schemes(["hllc", *ANY_EQUATIONS])
def test_every_scheme_solves_sods_tube(solve, scheme):
    end = solve(with_scheme("sod", f"euler, godunov, {scheme}"), "--cells=100")
    assert sod_error(end.rho) < (5e-2 if is_first_order(scheme) else 1e-2)


@schemes(["hlld", *ANY_EQUATIONS])
def test_every_scheme_solves_a_magnetised_tube(solve, scheme):
    """Test 2a of Ryu & Jones (1995), Astrophys. J. 442, 228, against the densities of its exact solution."""
    end = solve(f"""
        use: [mhd, constrained_transport, {scheme}]
        grid: {{cells: [64], dimension: 3}}
        parameters: {{cfl: 0.4}}
        boundary: {{all: outflow}}
        initial: |
          left = {{rho: 1.08, v: [1.2, 0.01, 0.5], p: 0.95, B: [2, 3.6, 2] / sqrt(4*pi)}}
          right = {{rho: 1, v: [0, 0, 0], p: 1, B: [2, 4, 2] / sqrt(4*pi)}}
          state = conserved(left if x < 1/2 else right)
        run: {{until: 0.18}}
    """)
    speeds = [-0.957, 0.260, 0.575, 0.902, 2.264]
    exact = np.array([1.08, 1.4903, 1.6343, 1.4735, 1.3090, 1])[np.searchsorted(speeds, (centres(64) - 0.5) / 0.18)]
    assert np.abs(end.rho - exact).mean() < (0.08 if is_first_order(scheme) else 0.035)


@schemes(ANY_EQUATIONS, INTEGRATORS if FULL else ["ssprk3"])
def test_every_scheme_breaks_a_dam(solve, scheme):
    end = solve(with_scheme("shallow_water", f"saint_venant, godunov, {scheme}"), "--cells=64")
    assert end.l1_error < (1.7 if is_first_order(scheme) else 0.6)


@schemes(ANY_EQUATIONS, INTEGRATORS if FULL else ["ssprk3"])
def test_every_scheme_solves_a_relativistic_blast(solve, scheme):
    end = solve(with_scheme("relativistic_blast", f"srhd, godunov, floors, {scheme}"), "--cells=100")
    assert end.plateau_velocity == pytest.approx(0.714, abs=0.06 if is_first_order(scheme) else 0.015)


@schemes(ANY_EQUATIONS, INTEGRATORS if FULL else ["ssprk3"])
def test_every_scheme_moves_diffuse_light_at_its_speed(solve, scheme):
    end = solve(f"""
        use: [m1, godunov, {scheme}]
        grid: {{cells: [48]}}
        parameters: {{light_speed: 3}}
        boundary: {{all: periodic}}
        initial: radiation = 1 + 1e-4 * cos(2*pi*x)
        run: {{until: sqrt(3) / 6}}
    """)
    wanted = -np.cos(2 * np.pi * centres(48))  # half a period, at c / sqrt(3)
    assert (end.radiation - 1) / 1e-4 == pytest.approx(wanted, abs=0.35 if is_first_order(scheme) else 0.05)


def sound_wave_error(solve, scheme, cells, cfl):
    """A travelling wave keeps its mean over a cell, as it does its value at a point."""
    words = ["--set=amplitude=1e-9", f"--set=cfl={cfl}", "--until=0.25", f"--cells={cells}"]
    return solve(with_scheme("sound_wave", f"euler, godunov, {scheme}"), *words).l1_error


@pytest.mark.parametrize("flux", ["hllc", *ANY_EQUATIONS])
@pytest.mark.parametrize("reconstruction", RECONSTRUCTIONS)
def test_a_reconstruction_has_its_order(solve, reconstruction, flux):
    grids = (16, 32) if RECONSTRUCTIONS[reconstruction] > 2 else (64, 128)
    errors = [sound_wave_error(solve, f"{reconstruction}, {flux}, rk4", cells, 0.3) for cells in grids]
    assert orders(errors) == pytest.approx(RECONSTRUCTIONS[reconstruction], abs=0.3)


@pytest.mark.parametrize("integrator, order", [("forward_euler", 1), *INTEGRATORS.items()])
def test_an_integrator_has_its_order(solve, integrator, order):
    recipe = f"""
        use: [{integrator}]
        grid: {{cells: [1]}}
        parameters: {{h: 1}}
        fields: {{u: real}}
        initial: u = 1
        equations: d_dt(u) = -2 * t * u^2
        time_step: h
        run: {{until: 2}}
    """
    errors = [solve(recipe, f"--set=h={h}").u[0] - 1 / 5 for h in (0.02, 0.01)]  # u = 1/(1 + t^2)
    assert orders(errors) == pytest.approx(order, abs=0.2)


OSCILLATOR = """
    use: [verlet]
    grid: {cells: [1]}
    parameters: {h: 1, drive: 0}
    fields: {q: real, p: real}
    define: |
      coordinates = {q}
      momenta = {p}
    initial: q = 1
    equations: |
      d_dt(q) = p
      d_dt(p) = -q + drive * t
    time_step: h
"""


def test_verlet_is_of_second_order(solve):
    ends = [solve(OSCILLATOR, "--set=drive=1", f"--set=h={h}", "--until=2").q[0] for h in (0.02, 0.01)]
    assert orders(np.array(ends) - (2 + np.cos(2) - np.sin(2))) == pytest.approx(2, abs=0.1)


def test_verlet_keeps_a_nearby_energy_for_good(solve):
    end = solve(OSCILLATOR, "--set=h=0.5", "--steps=5000")
    assert end.p**2 + (1 - 0.5**2 / 4) * end.q**2 == pytest.approx(1 - 0.5**2 / 4, rel=1e-11)


@pytest.mark.parametrize(
    "gas, scheme", [("euler", "ppm, hllc, vl2"), ("mhd", "plm, hlld, vl2"), ("srhd", "weno5, hll, ssprk2")]
)
def test_a_shock_tube_is_the_same_along_each_axis(solve, gas, scheme):
    def tube(axis, cells):
        end = solve(f"""
            use: [{GASES[gas]}, {scheme}]
            grid: {{cells: {cells}, dimension: 3}}
            boundary: {{all: outflow}}
            define: |
              def turned(v):
                  return [v[(n - {axis}) % 3] for n]
              left = {{rho: 1, v: turned([0.1, 0.2, -0.1]), p: 1, B: turned([0.75, 1, 0.3])}}
              right = {{rho: 0.125, v: [0, 0, 0], p: 0.1, B: turned([0.75, -1, 0])}}
            initial: state = conserved(left if position[{axis}] < 1/2 else right)
            run: {{steps: 12}}
        """)
        parts = np.concatenate([np.roll(end.mom, -axis, -1), end.rho[..., None], end.energy[..., None]], -1)
        return np.moveaxis(parts, axis, 0).reshape(20, -1, 5)[:, 0]

    alone = tube(0, [20])
    assert np.ptp(alone[:, 0]) > 0.1
    for axis in range(3):
        assert tube(axis, np.roll([20, 2, 3], axis).tolist()) == pytest.approx(alone, abs=1e-11)


@pytest.mark.parametrize(
    "gas, scheme, boundary",
    [
        (*pair, boundary)
        for pair, boundary in itertools.product(
            [
                ("euler", "weno5, hllc, lsrk4, viscosity, conduction"),
                ("mhd", "plm, hlld, vl2"),
                ("mhd", "ppm, force, ssprk2, viscosity, conduction"),
                ("srhd", "plm, hll, vl2"),
            ],
            ["periodic", "reflect"],
        )
    ],
)
def test_a_closed_box_keeps_its_mass_momentum_and_energy(solve, gas, scheme, boundary):
    recipe = f"""
        use: [{GASES[gas]}, {scheme}, staggered_differences]
        grid: {{cells: [7, 6, 5]}}
        boundary: {{all: {boundary}}}
        define: |
          field = curl([1, -2, 3] * product(sin(pi * position)^2) / 9)
          flow = {{rho: 1 + x*y, v: [0.2*y, 0.1, -0.3*x*z], p: 3 if x + y + z < 1 else 1, B: field}}
        initial: state = conserved(flow)
    """
    start, end = (solve(recipe, f"--steps={steps}") for steps in (0, 10))
    assert np.abs(end.rho - start.rho).max() > 0.1
    for name in ["rho", "energy"] + ["mom"] * (boundary == "periodic"):  # Walls push.
        totals = [getattr(each, name).sum(axis=(0, 1, 2)) for each in (start, end)]
        assert totals[1] == pytest.approx(totals[0], rel=1e-13)
