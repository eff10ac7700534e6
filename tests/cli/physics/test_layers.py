"""Layers that let waves leave, against the same wave in a domain so large that no echo comes back in time."""

import numpy as np
import pytest

# The pulse starts at (-0.5, -0.5). The side y = -1 would echo to the first probe at 45 degrees, and to the second
# straight back. The last hears a corner.
PULSE = """
    use: [staggered_differences, %s]
    constants: {reach: 50, below: reach}  # in cells
    grid: {cells: [2 * reach, below + reach], domain: [[-reach/50, reach/50], [-below/50, reach/50]], dimension: 3}
    parameters: {layer_width: 0.24}
    boundary: {all: reflect}
    define: |
      coordinates = {%s}
      momenta = {%s}
      bump = exp(-((x + 0.5)^2 + (y + 0.5)^2) / 0.06^2)
      ring = (1 - ((x + 0.5)^2 + (y + 0.5)^2) / 0.06^2) * bump
    time_step: 0.4 * min(dx)
    run: {until: 2}
    probes: {values: [%s], points: [[0.5, -0.5], [-0.5, -0.2], [-0.7, -0.7]], format: npy}
"""
ACOUSTIC = """
    fields: {p: real, v: {type: vector, at: face}}
    initial: p = ring
    equations: |
      d_dt(p) = -div_v
      d_dt(v) = -grad_p
"""
ELASTIC = """
    fields: {v: {type: vector, at: face}, stress: {type: symmetric, at: face}}
    initial: v = [ring, ring, ring]
    equations: |
      d_dt(v) = div_stress
      d_dt(stress[i, j]) = (grad_v[i, j] + grad_v[j, i] + grad_v[k, k] * kronecker[i, j]) / 3
"""
MAXWELL = """
    fields: {E: {type: vector, at: edge}, H: {type: vector, at: face}}
    initial: |
      E[z] = ring
      H[z] = ring
    equations: |
      d_dt(E) = curl_H
      d_dt(H) = -curl_E
"""
LEAPFROG = """
    fields: {u: real, before: real}
    initial: |
      u = ring
      before = u
    step: |
      next = 2 * u - before + dt^2 * %s
      before = u
      u = next
"""
WAVES = {
    "acoustic": PULSE % ("verlet, acoustic_pml", "p", "v", "p") + ACOUSTIC,
    "acoustic by rk4": PULSE % ("rk4, acoustic_pml", "p", "v", "p") + ACOUSTIC,
    "elastic": PULSE % ("verlet, elastic_pml", "stress", "v", "v") + ELASTIC,
    "maxwell": PULSE % ("verlet, maxwell_pml", "E", "H", "E") + MAXWELL,
    "leapfrog": PULSE % ("wave_pml", "u", "before", "u") + LEAPFROG % "laplacian_u",
}
ENDLESS = "--set=reach=110", "--set=layer_width=0"


def traces(paraiso, text, *words):
    """Indexed [time, probe, component]."""
    paraiso("run", paraiso.recipe(text), "--out=out", *words)
    table = np.load(paraiso.folder / "out/probes.npy")
    return table[table.dtype.names[2]].reshape(len(table), 3, -1)


def echo(heard, wanted):
    """The largest error, as a share of the wave's height at that probe."""
    return (np.abs(heard - wanted).max((0, 2)) / np.abs(wanted).max((0, 2))).max()


@pytest.mark.parametrize("wave", WAVES)
def test_a_matched_layer_reflects_under_a_thousandth(paraiso, wave):
    assert echo(traces(paraiso, WAVES[wave]), traces(paraiso, WAVES[wave], *ENDLESS)) < 1e-3


def test_a_side_without_a_layer_is_a_free_surface(paraiso):
    surface = "--set=layer_y_low=false", "--set=boundary.y_low=antireflect"
    wanted = traces(paraiso, WAVES["acoustic"], *surface, *ENDLESS, "--set=below=50")
    assert echo(traces(paraiso, WAVES["acoustic"], *surface), wanted) < 1e-3
    assert echo(traces(paraiso, WAVES["acoustic"]), wanted) > 0.3


@pytest.mark.parametrize("low, left", [("true", 0), ("false", 1 / 2)])
def test_a_damping_layer_takes_a_leapfrog_wave_from_the_sides_that_it_has(solve, low, left):
    end = solve(
        """
        use: [central_differences, absorbing_layer]
        grid: {cells: [300]}
        fields: {u: real, before: real}
        boundary: {all: mirror}
        initial: |
          u = exp(-((x - 0.5) / 0.03)^2) * cos(150 * (x - 0.5))
          before = u + dt^2 / 2 * laplacian(u)
        step: |
          next = 2 * u - before + dt^2 * laplacian(u)
          before = u
          u = next
        time_step: min(dx)
        run: {until: 1}
        """,
        f"--set=layer_x_low={low}",
    )
    assert np.abs(end.u).max() == pytest.approx(left, abs=0.03)
