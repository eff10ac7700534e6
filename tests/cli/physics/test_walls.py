"""Entries on walls: they do not depend on how often they are read, and a magnetic field keeps its divergence."""

import numpy as np
import pytest

PLATE = """
    use: [ssprk2]
    grid: {cells: [5, 4]}
    fields: {b: {type: real, at: node}}
    boundary: {x: "%s", y: "%s"}
    initial: b = sin(3*x + 2) + y^2 - 1/2
    equations: d_dt(b) = sum(b@(n+1) - 2*b + b@(n-1) for n)
    time_step: 0.1
    run: {until: 0.75}
"""


@pytest.mark.parametrize(
    "rules",
    [
        ("0.5*mirror", "mirror + 1"),
        ("inner(1)", "2*inner(0) - inner(1)"),
        ("-mirror", "max(mirror, sin(9*t))"),
        ("random() if random() < 1/2 else mirror", "mirror + dt * (inner(1) - mirror)"),
        ("inner(1)", "max(mirror, 1 + t + 3*dt) if x > 0 else mirror"),
    ],
    ids=" and ".join,
)
def test_writing_a_field_out_changes_no_bit(solve, rules):
    plain = solve(PLATE % rules).b
    assert np.abs(plain).max() < 9
    watched = PLATE % rules + "    output: {format: npy, steps: 1}\n    checkpoint: {steps: 3}\n"
    assert solve(watched).b.tobytes() == plain.tobytes()
    solve(watched, "--steps=3")
    assert solve(watched, "--restart").b.tobytes() == plain.tobytes()


THREADED = """
    use: [mhd, constrained_transport, plm, hlld, vl2]
    grid: {cells: %s, dimension: 3}
    parameters: {stir: 0.3, field: [0.5, 0.3, -0.2]}
    define: |
      stream = conserved({rho: 2, v: [0.4, 0.5, 0.1], p: 1 + t, B: [0.6 + y*t, 0.1 + x/2, -0.2]})
      start = conserved({rho: 1, v: stir * [sin(7*y + 1), cos(5*x + z), x*y], p: 1 + stir * x, B: field})
    boundary: %s
    initial: state = start
    diagnostics:
      divergence: grid_max(abs(div_B)) * dx[x]
      mass: grid_sum(rho) * volume
      fastest: grid_max(sum(abs(velocity)))
      heat: grid_sum(energy - start.energy) * volume
    run: {steps: 12}
"""


@pytest.mark.parametrize("cells", [[7, 6], [5, 4, 4]], ids=["2", "3"])
@pytest.mark.parametrize(
    "boundary",
    [
        "{all: reflect}",
        "{all: outflow, x_low: stream, y_high: dirichlet(stream)}",
        "{x: periodic, y_low: stream if x < 1/2 else reflect, y_high: neumann(x/9), z: stream}",
    ],
    ids=["closed", "open", "periodic"],
)
def test_no_rule_gives_the_field_a_divergence(solve, cells, boundary):
    end = solve(THREADED % (cells, boundary))
    assert end.divergence < 1e-14
    assert end.mass == pytest.approx(1, abs=1e-14) or boundary != "{all: reflect}"


def test_gas_rests_in_an_oblique_field(solve):
    assert solve(THREADED % ([7, 6], "{all: reflect}"), "--set=stir=0").fastest < 1e-14


def test_a_conducting_wall_keeps_the_field_and_the_energy_in(solve):
    end = solve(THREADED % ([7, 6], "{x: periodic, y: reflect}"), "--set=field=[0.5, 0, 0.2]")
    assert np.abs(end.B[:, [0, -1], 1]).max() < 1e-15 and abs(end.heat) < 1e-14


@pytest.mark.parametrize("cells", [[9], [7, 6], [5, 4, 4]], ids=["1", "2", "3"])
@pytest.mark.parametrize("field", [[0.5, 0.3, -0.2], [10, -6, 4]], ids=["weak", "strong"])
def test_field_lines_are_tied_to_a_reflecting_wall(solve, cells, field):
    end = solve(THREADED % (cells, "{all: reflect}"), f"--set=field={field}")
    assert abs(end.heat) < 1e-14 * np.dot(field, field) and end.mass == pytest.approx(1, abs=1e-14)
    assert np.abs(end.B[[0, -1]].reshape(2, -1)[:, 0] - field[0]).max() < 1e-14


def test_a_recipe_that_declares_the_field_again_keeps_its_divergence(solve):
    recipe = THREADED % ([7, 6], "{all: reflect}") + "    fields: {B: {type: vector, at: face}}\n"
    assert solve(recipe).divergence < 1e-14
