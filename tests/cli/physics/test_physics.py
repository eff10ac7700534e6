"""Gas dynamics, against mathematics that is worked out here and not in a recipe."""

import numpy as np
import pytest
from exact import centres, sod_error

GAS = """
    use: [euler, godunov, plm, {flux}, {integrator}]
    constants: {{limiter: {limiter}}}
    parameters: {{gamma: 1.4}}
    grid: {{cells: [{cells}], dimension: 3}}
    boundary: {{all: {boundary}}}
    initial: |
      state = conserved({start})
    run: {{until: {until}}}
"""
TUBE = "{{rho: 1 if {0} < 1/2 else 0.125, v: [0, 0, 0], p: 1 if {0} < 1/2 else 0.1}}"


def density(paraiso, *words):
    paraiso("run", *words, "--save", "fields")
    return np.load(paraiso.folder / "fields/rho.npy")


def gas(paraiso, start, *words, **choices):
    usual = dict(flux="hllc", integrator="vl2", limiter="van_leer", cells=128, boundary="outflow", until=0.25)
    return density(paraiso, paraiso.recipe(GAS.format(start=start, **{**usual, **choices})), *words)


def test_sod_is_as_accurate_as_its_scheme(paraiso, backend):
    assert sod_error(density(paraiso, "sod", *backend)) <= 4.5e-3


def test_a_sound_wave_converges_at_second_order(paraiso):
    def error(cells):
        start = density(paraiso, "sound_wave", "--cells", cells, "--steps", 0)
        assert np.ptp(start) == pytest.approx(2e-6, rel=0.01)
        return np.abs(density(paraiso, "sound_wave", "--cells", cells) - start).mean()

    errors = np.array([error(cells) for cells in (64, 128, 256)])
    assert errors[1] <= 1.6e-9
    assert np.log2(errors[:-1] / errors[1:]) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("limiter", ["van_leer", "minmod", "mc"])
def test_every_limiter_solves_the_shock_tube(paraiso, limiter):
    rho = gas(paraiso, TUBE.format("x"), "--backend", "reference", limiter=limiter)
    assert sod_error(rho) < 1e-2  # first-order schemes give about 2e-2


@pytest.mark.parametrize("flux, sharp", [("hllc", True), ("hll", False), ("rusanov", False)])
def test_only_hllc_keeps_a_resting_contact(paraiso, flux, sharp):
    rho = gas(paraiso, "{rho: 1 if x < 1/2 else 2, v: [0, 0, 0], p: 1}", "--backend", "reference", flux=flux)
    assert np.allclose(rho, np.where(centres(128) < 0.5, 1, 2), atol=1e-12) == sharp


def test_the_time_step_is_cfl_times_the_least_crossing_time(paraiso):
    start = "{rho: 1.4, v: [1, -3, 9], p: 1}"  # sound moves at 1, and z is not an axis
    recipe = paraiso.recipe(
        GAS.format(
            flux="hll", integrator="vl2", limiter="mc", cells="10, 20", boundary="periodic", start=start, until=1
        )
    )
    assert paraiso.json("run", recipe, "--backend=reference", "--steps=1")["time"] == pytest.approx(0.3 * 0.05 / 4)
