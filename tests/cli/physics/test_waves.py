"""Sound, radiation and lattice Boltzmann, against solutions that are worked out here."""

import numpy as np
import pytest
from conftest import rows
from exact import centres


def test_receivers_hear_a_pulse_and_no_echo(paraiso):
    paraiso("run", "acoustic_wave", "--cells=160x160", "--until=3", "--out=out")
    heard = rows(paraiso.folder / "out/probes.csv")
    time = np.array([float(row["time"]) for row in heard])
    trace = np.array([[float(value) for name, value in row.items() if name.startswith("p")] for row in heard])
    # The same pulse as a sum of Bessel waves, each an oscillator that the source drives.
    k, angle = np.arange(0.05, 160, 0.1), np.pi * centres(200)
    for receiver, radius in enumerate([0.2, 0.4, np.hypot(0.3, 0.3)]):
        bessel = np.cos(radius * np.outer(k, np.sin(angle))).mean(1)
        weights = 0.1 * k**2 * bessel * np.exp(-(k**2) * (0.03**2 + 0.02**2) / 2) / (2 * np.pi)
        exact = -np.sin(np.outer(time - 0.15, k)) @ weights
        miss = np.abs(trace[:, receiver] - exact) / np.abs(exact).max()
        assert miss[time > 0.28].max() < 0.05  # The source has ended by then.
        assert miss[time > 0.8].max() < 0.01


def test_the_front_of_a_marshak_wave_is_where_the_recipe_says():
    """Shoots (T^4)'' = -xi T' from a front at xi = 1 to the wall. T^3 scales as xi^2."""
    xi, step = 1 - 1e-4, 1e-5
    power = (3 / 4 * 1e-4) ** (4 / 3)
    flux = power**0.25  # -(T^4)'
    while xi > 0:
        last, power, xi = power, power + step * flux, xi - step
        flux += (xi + step / 2) * (power**0.25 - last**0.25)
    assert power ** (-3 / 8) == pytest.approx(1.2312, abs=2e-4)


def test_radiation_and_matter_come_to_one_temperature(solve):
    end = solve("""
        use: [m1, grey_medium, godunov, plm, hll, ssprk3]
        grid: {cells: [1]}
        parameters: {absorption: 2, scattering: 1, heat_capacity: 3, radiation_constant: 0.5, light_speed: 4}
        boundary: {all: periodic}
        initial: |
          radiation = 14
          radiation_flux = 1
        run: {until: 1}
    """)
    assert (end.temperature[0], end.radiation[0]) == pytest.approx((2, 8))
    assert end.radiation_flux[0, 0] == pytest.approx(np.exp(-12), rel=0.02)


def test_a_sliding_wall_drags_a_lattice_fluid(solve):
    end = solve("""
        use: [d2q9]
        grid: {cells: [1, 8]}
        parameters: {lattice_viscosity: 0.3}
        boundary: {x: periodic, y: outflow}
        define: |
          solid = not 0 < y < 1
          wall_velocity = [0.02 * (y > 1/2), 0]
        initial: f = equilibrium(1, [0, 0])
        diagnostics:
          miss: grid_max(abs(velocity[x] - 0.02 * y))
          drag: grid_sum(wall_force[x] * (y < 1/2))
        run: {steps: 700}
    """)
    assert end.miss < 1e-12 and end.drag == pytest.approx(0.3 * 0.02 / 8)


PULSE = """
    use: [staggered_differences, %s, absorbing_layer]
    grid: {cells: [%s], domain: [[0, 4000], [-300, 300], [0, 900]]}
    parameters: {c: 1500, cfl: 0.5}
    fields: {p: real, v: {type: vector, at: face}, first: real}
    boundary: {all: reflect}
    define: |
      coordinates = {p}
      momenta = {v}
    initial: |
      p = exp(-((x - 2000) / 200)^2)
      first = p
    equations: |
      d_dt(p) = -c * div(v)
      d_dt(v) = -c * grad(p)
    time_step: cfl * min(dx) / c
    diagnostics: {left: (grid_sum(p^2) + sum(grid_sum(v^2))) / grid_sum(first^2)}
    run: {until: 4000 / c}
"""


def pulse(solve, integrator, cells, *words):
    return solve(PULSE % (integrator, "1, 1, 1"), f"--cells={cells}", *words)


@pytest.mark.parametrize("integrator, cfl", [("verlet", 0.99), ("rk4", 0.1), ("rk4", 1.2)])
def test_the_layer_as_it_comes_takes_a_pulse_away(solve, integrator, cfl):
    end = pulse(solve, integrator, "100", f"--set=cfl={cfl}")
    assert end.left < 1e-3 and end.first == pytest.approx(np.exp(-(((centres(100) - 0.5) * 20) ** 2)))


@pytest.mark.parametrize("cells", ["60x8", "40x6x5"])
@pytest.mark.parametrize("damping", [-1, 1e9])
def test_the_layer_only_takes_energy_away(solve, cells, damping):
    assert pulse(solve, "rk4", cells, f"--set=layer_damping={damping}").left < (0.01 if damping < 0 else 1)


def test_the_layer_as_it_comes_leaves_a_periodic_axis_alone(solve):
    end = pulse(solve, "rk4", "60x8", "--set=boundary.y=periodic", "--until=1")
    assert np.ptp(end.p, axis=1).max() == 0 and end.p.max() > 0.05


def test_a_layer_of_given_width_and_damping_leaves_what_its_formula_says(solve):
    end = pulse(solve, "rk4", "200", "--set=layer_width=600", "--set=layer_damping=5")
    assert np.sqrt(end.left) == pytest.approx(np.exp(-2 / 3 * 5 * 600 / 1500), rel=0.01)
