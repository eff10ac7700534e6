"""Magnetohydrodynamics, against exact waves and Athena++'s errors."""

import numpy as np
import pytest
from conftest import FULL
from exact import centres, orders

ATHENA_ERRORS = {"fast": 5.97e-8, "alfven": 5.64e-8, "slow": 6.59e-8}


@pytest.mark.parametrize("wave", ATHENA_ERRORS if FULL else ["fast"])
def test_oblique_waves_have_the_errors_of_athena(paraiso, wave):
    done = paraiso.json("run", "mhd_wave", f"--set=wave={wave}")
    assert done["diagnostics"]["error"] == pytest.approx(ATHENA_ERRORS[wave], rel=0.1)


def test_an_alfven_wave_converges_at_second_order(solve):
    errors = [solve("alfven_wave", f"--cells={2 * cells}x{cells}", "--until=0.125").l1_error for cells in (16, 32)]
    assert orders(errors) == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("boundary", ["periodic", "reflect", "outflow"])
@pytest.mark.parametrize("cells, dimension", [([7, 6, 5], 3), ([9, 8], 3), ([9, 8], 2), ([9], 1)])
def test_the_divergence_of_a_rough_field_does_not_change(solve, cells, dimension, boundary):
    recipe = f"""
        use: [mhd, constrained_transport, plm, hlld, vl2]
        grid: {{cells: {cells}, dimension: {dimension}}}
        boundary: {{all: {boundary}}}
        initial: |
          B[i] = (1 + random()) / 4
          state = conserved({{rho: 1 + random(), v: [random() - 1/2 for i], p: 2, B}})
    """

    def divergence(field):
        inside = tuple(map(slice, cells))
        return sum(
            count * (np.roll(field[..., axis], -1, axis) - field[..., axis])[inside] for axis, count in enumerate(cells)
        )

    start, end = (solve(recipe, f"--steps={steps}") for steps in (0, 8))
    assert np.abs(end.mom - start.mom).max() > 0.1
    assert divergence(end.B) == pytest.approx(divergence(start.B), abs=1e-12)


JUMPS = {
    "contact": "{rho: 1 if x < 1/2 else 3, v: [0, 0.2, 0], p: 1, B: [1, 0.5, 0.2]}",
    "tangential": "{rho: 1, v: [0, sign(x - 1/2), 0], p: 1 if x < 1/2 else 2.5, B: [0, 2 if x < 1/2 else 1, 0]}",
    # The gas flows against the wave at its own speed.
    "rotation": "{rho: 1, v: [-1, -(x < 1/2), -(x > 1/2)], p: 1, B: [1, 1*(x < 1/2), 1*(x > 1/2)]}",
    "reversed rotation": "{rho: 1, v: [1, -(x < 1/2), -(x > 1/2)], p: 1, B: [-1, 1*(x < 1/2), 1*(x > 1/2)]}",
}


@pytest.mark.parametrize("jump", JUMPS)
@pytest.mark.parametrize("flux, is_sharp", [("hlld", True), ("hll", False)])
def test_only_hlld_keeps_a_resting_jump(solve, flux, is_sharp, jump):
    recipe = f"""
        use: [mhd, constrained_transport, plm, {flux}, vl2]
        grid: {{cells: [16], dimension: 3}}
        boundary: {{all: outflow}}
        initial: |
          state = conserved({JUMPS[jump]})
    """
    start, end = (solve(recipe, f"--steps={steps}") for steps in (0, 10))
    assert np.allclose(end.mom, start.mom, atol=1e-12) == is_sharp


@pytest.mark.parametrize("field", ["[0, 0, 0]", "[0.1, 0, 0]", "[5, 0, 0]"])
def test_a_field_along_the_flow_leaves_sound_alone(solve, field):
    end = solve(f"""
        use: [mhd, constrained_transport, plm, hlld, vl2]
        grid: {{cells: [32], dimension: 3}}
        boundary: {{all: periodic}}
        initial: |
          wave = 1e-6 * sin(2*pi*x)
          state = conserved({{rho: 1 + wave, v: [wave, 0, 0], p: 0.6 + wave, B: {field}}})
        run: {{until: 0.25}}
    """)
    assert end.mom[:, 0] == pytest.approx(-1e-6 * np.cos(2 * np.pi * centres(32)), abs=7e-8)
