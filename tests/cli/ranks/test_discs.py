"""Shearing boxes and orbital advection."""

import numpy as np
import pytest
from gpu.test_gpu_conformance import saved

EULER = "euler, godunov, plm, hllc, vl2"
MHD = "mhd, constrained_transport, plm, hlld, vl2"
FRAMES = pytest.mark.parametrize("frame", ["", ", orbital_advection"], ids=["at rest", "orbital"])


def test_the_mri_grows_at_its_rate_on_two_ranks_with_the_bits_of_one(paraiso):
    words = ["run", "mri", "--cells=8x6x32"]
    paraiso(*words, "--save=one")
    rate = paraiso.json(*words, "--ranks=2", "--save=two")["diagnostics"]["growth_rate"]
    assert rate == pytest.approx(0.75, rel=0.02)
    assert saved(paraiso.folder / "two") == saved(paraiso.folder / "one") != {}


def test_orbital_advection_lengthens_the_step_of_a_thin_disc(paraiso):
    def reached(*words):
        return paraiso.json("run", "planet_disc", "--backend=reference", "--cells=96x320", "--steps=1", *words)["time"]

    assert reached() > 5 * reached(f"--set=use=[{EULER}, gravity, polar]")


@FRAMES
@pytest.mark.parametrize("gas", [EULER, MHD], ids=["euler", "mhd"])
def test_the_shear_winds_a_pattern_up_at_second_order(solve, gas, frame):
    """Dye and a weak field follow the flow through the walls. The flow's own balance does not depend on the density."""
    text = f"""
    use: [{gas}, shearing_box, passive_species, staggered_differences{frame}]
    grid: {{cells: [4, 4], domain: [[-0.4, 0.6], [0, 1]], dimension: 3}}
    boundary: {{x: sheared, y: periodic}}
    define: |
      pattern = sin(2*pi * (y + shear*x*t))
      field = curl([0, 0, 1e-6 * pattern])
    initial: |
      state = conserved({{rho: 2 + pattern, v: [0, -shear*x, 0], p: 1{", B: field" if gas == MHD else ""}}})
      species = rho * [1 - pattern / 2]
    diagnostics:
      error: >-
        [grid_mean(abs(rho - 2 - pattern)), grid_mean(abs(fractions[0] - 1 + pattern / 2)),
        {"1e5 * sum(grid_mean(abs(B - field)))" if gas == MHD else ""}]
    """
    coarse, fine = (np.array(solve(text, f"--cells={n}x{n}", "--until=0.3").error) for n in (20, 40))
    assert (np.log2(coarse / fine) > 1.7).all() and fine.max() < 0.02


@FRAMES
@pytest.mark.parametrize("cells", ["10x9x6", "10x9"])
def test_sheared_walls_keep_mass_and_the_fields_divergence_and_flux(solve, frame, cells):
    text = f"""
    use: [{MHD}, shearing_box, staggered_differences{frame}]
    grid: {{cells: [4, 4, 4], domain: [[-0.5, 0.5], [0, 1], [0, 1]], dimension: 3}}
    boundary: {{all: periodic, x: sheared}}
    initial: |
      B = curl([0.05 * sin(2*pi * (x + n*y + z)) for n]) + [0, 0.1, 0.2]
      noise = random()
      state = conserved({{rho: 1 + noise - grid_mean(noise), v: [random() - 0.5, -shear*x, random()], p: 1, B}})
    diagnostics: {{sums: "[grid_mean(rho) - 1, grid_max(abs(div_B)), grid_mean(B[2]) - 0.2]"}}
    """
    assert np.abs(solve(text, f"--cells={cells}", "--steps=12").sums).max() < 1e-13


DISC = """
use: [{gas}, gravity, polar, orbital_advection, staggered_differences]
grid: {{cells: [4, 4], domain: [[1, 2], [0, 2*pi]], dimension: 3, spacing: [log, uniform]}}
boundary: {{x: {wall}, y: periodic}}
define: |
  acceleration = [-1 / x^2, 0, 0]
  pattern = sin(y - t / x^1.5)
  field = curl([0, 0, 1e-6 * pattern * max((x - 1.1) * (1.9 - x), 0)^3 * 200])
  exact = conserved({{rho: 2 + pattern, v: [0, x^-0.5, 0], p: 0.005{field}}})
initial: state = exact
diagnostics:
  error: grid_mean(abs(rho - exact.rho))
  field_error: {field_error}
  sums: "[grid_integral(rho - exact.rho), grid_integral(x * (mom[1] - exact.mom[1])), {divergence}]"
"""


@pytest.mark.parametrize("gas", [EULER, MHD], ids=["euler", "mhd"])
def test_a_keplerian_disc_converges_and_keeps_its_sums(solve, gas):
    parts = {
        "field": ", B: field",
        "field_error": "sum(grid_mean(abs(B - field)))",
        "divergence": "1e6 * grid_max(abs(div_B))",
    }
    if gas == EULER:
        parts = {"field": "", "field_error": "error", "divergence": "0"}
    coarse, fine = (
        solve(DISC.format(gas=gas, wall="exact", **parts), f"--cells={n}x{n}", "--until=2") for n in (24, 48)
    )
    assert np.log2(coarse.error / fine.error) > 1.8 and fine.error < 3e-3
    assert np.log2(coarse.field_error / fine.field_error) > 1.7
    closed = solve(DISC.format(gas=gas, wall="reflect", **parts), "--cells=24x24", "--until=2")
    assert np.abs(closed.sums).max() < 1e-12
