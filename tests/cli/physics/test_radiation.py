"""Light in matter that is thin, thick or both, against the equations' limits."""

import numpy as np
import pytest
from conftest import FULL
from exact import centres

SCHEMES = ["plm, hll, ssprk2", "plm, rusanov, vl2", "plm, force, ssprk3"]
SCHEMES += ["weno5, hll, rk4", "ppm, force, vl2", "plm, hll, vl2"] if FULL else []


def medium(scheme, *lines, cells="32", boundary="periodic"):
    head = [f"use: [m1, grey_medium, godunov, {scheme}]", f"grid: {{cells: [{cells}]}}"]
    return "\n".join([*head, f"boundary: {{all: {boundary}}}", *lines])


def amplitude(values, wave):
    return (values * wave).sum() / (wave * wave).sum()


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("depth", [0.01, 0.3, 1, 3, 100, 1e6])
def test_a_ripple_obeys_the_telegraph_equation_at_any_optical_depth(solve, scheme, depth):
    sigma, k, time = 32 * depth, 2 * np.pi, 1
    lines = [f"parameters: {{absorption: 0, scattering: {sigma}}}", "initial: radiation = 1 + 1e-3 * cos(2*pi*x)"]
    end = solve(medium(scheme, *lines), f"--until={time}")
    fast = -sigma / 2 - np.sqrt(complex(sigma**2 / 4 - k**2 / 3))
    slow = k**2 / 3 / fast
    kept = ((fast * np.exp(slow * time) - slow * np.exp(fast * time)) / (fast - slow)).real
    lost = 1 - amplitude(end.radiation - 1, 1e-3 * np.cos(k * centres(32)))
    assert lost == pytest.approx(1 - kept, rel=0.03)
    if depth > 1:
        flux = amplitude(end.radiation_flux[:, 0], 1e-3 * np.sin(k * centres(32)))
        assert flux == pytest.approx(kept * k / (3 * sigma), rel=0.03)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("absorption", [100, 1e5])
def test_matter_that_absorbs_slows_diffusion_by_its_heat_capacity(solve, scheme, absorption):
    lines = f"""parameters: {{absorption: {absorption}, scattering: 0, heat_capacity: 8}}
initial: |
  radiation = 1 + 1e-4 * cos(2*pi * (x + y))
  temperature = radiation^(1/4)"""
    end = solve(medium(scheme, lines, cells="20, 20"), "--until=1")
    kept = amplitude(end.radiation - 1, 1e-4 * np.cos(2 * np.pi * np.add.outer(centres(20), centres(20))))
    assert -np.log(kept) == pytest.approx(8 * np.pi**2 / (3 * absorption) * 4 / (4 + 8), rel=0.04)
    assert (end.radiation + 8 * end.temperature).mean() == pytest.approx(9, rel=1e-8)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_flash_in_darkness_keeps_its_energy(solve, scheme, precision):
    lines = """define: |
  absorption = 0
  scattering = 500 if x > 0.7 else 20 if y > 0.6 else 0
initial: radiation = 1 if abs(x - 0.5) < 0.1 and abs(y - 0.5) < 0.1 else 0"""
    end = solve(medium(scheme, lines, cells="20, 20"), "--until=0.8", f"--set=precision={precision}")
    assert end.radiation.min() >= 0 and end.radiation.mean() == pytest.approx(0.04, rel=1e-5)


def test_an_opaque_wall_takes_a_beam_and_sends_none_back(solve):
    lines = """parameters: {heat_capacity: 1e6, scattering: 0}
define: |
  absorption = 1e5 if x > 0.5 else 0
  beam = {radiation: 1, radiation_flux: [1], temperature: 0}"""
    end = solve(medium(SCHEMES[0], lines, boundary="outflow, x_low: beam"), "--until=1.5")
    assert end.radiation[:15] == pytest.approx(1, abs=0.02) and end.radiation[17:].max() < 1e-9
    assert (end.radiation + 1e6 * end.temperature).mean() == pytest.approx(1.5, rel=0.02)


@pytest.mark.parametrize("time", [0.5, 20])
def test_hot_matter_cools_as_its_fourth_power_in_steps_of_any_length(solve, time):
    """The light that it gives off stays far colder, so dT/dt = -T^4."""
    lines = "parameters: {absorption: 1, scattering: 0, radiation_constant: 1e6, light_speed: 1e-6}"
    end = solve(medium(SCHEMES[0], lines, "initial: temperature = 10", cells="1"), f"--until={time}")
    assert end.temperature[0] == pytest.approx((1e-3 + 3 * time) ** (-1 / 3), rel=0.02)
