"""Einstein's equations and relativistic gas, against exact solutions."""

import numpy as np
import pytest
from conftest import FULL
from exact import centres, orders


def test_the_gauge_wave_converges_at_fourth_order(solve):
    counts = (16, 32, 64)
    ends = [solve("gauge_wave", f"--cells={count}", "--until=0.3") for count in counts]
    errors = [
        np.abs(end.g[:, 0, 0] / end.W**2 - 1 + 0.01 * np.sin(2 * np.pi * (centres(count) - 0.3))).max()
        for count, end in zip(counts, ends, strict=True)
    ]
    assert orders(errors)[-1] == pytest.approx(4, abs=0.3)
    assert orders([end.hamiltonian for end in ends])[-1] > 3.7


def test_the_gauge_waves_constraints_stay_bounded(solve):
    early, late = (solve("gauge_wave", "--cells=16", f"--until={time}") for time in (5, 500 if FULL else 20))
    assert late.hamiltonian < 1.2 * early.hamiltonian < 1e-3
    assert late.momentum < 1.2 * early.momentum < 2e-3


# Flat spacetime in coordinates that are bent in all four directions, so that no term of the equations vanishes.
BENT = """
    use: [bssn, rk4]
    grid: {cells: [7, 7, 7], domain: [[0.3 - h, 0.3 + h], [0.5 - h, 0.5 + h], [0.1 - h, 0.1 + h]]}
    parameters: {h: 1, shift_drive: 0, shift_damping: 0, dissipation: 0}
    define: |
      k = [[0.7, 1, 2, -1], [-1, 2, 0.5, 1], [0.4, -1, 1, 2], [1.5, 0.3, -2, 1]]
      def phase(m, time):
          return k[m, 0]*time + k[m, 1]*x + k[m, 2]*y + k[m, 3]*z + m

      # The flat coordinate m is this one plus 0.1 sin(phase(m)).
      def exact(time):
          J = [[kronecker[m, a] + 0.1 * k[m, a] * cos(phase(m, time)) for a in range(4)] for m in range(4)]
          flat = [-1, 1, 1, 1]
          G = [[sum(flat[m] * J[m, a] * J[m, b] for m in range(4)) for b in range(4)] for a in range(4)]
          metric = [[G[a + 1, b + 1] for b] for a]
          shift = matmul(inverse(metric), [G[0, a + 1] for a])
          lapse = sqrt(sum(shift[a] * G[0, a + 1] for a) - G[0, 0])
          normal = matmul(J, [1, -shift[0], -shift[1], -shift[2]]) / lapse
          bend = -0.1 * sum(flat[m] * normal[m] * sin(phase(m, time)) * [[k[m, a + 1] * k[m, b + 1] for b] for a]
                            for m in range(4))
          u = slice_of(metric, bend, lapse)
          u.beta = shift
          return u

      misses = grid_max(all(index == 3) * abs((exact(1e-5) - exact(-1e-5)) / 2e-5 - rate(exact(0), 0)))
    boundary: {all: outflow}
    diagnostics:
      worst: max(misses.W, misses.K, max(misses.Gamma), max(max(misses.g)), max(max(misses.A)))
"""


def test_every_term_of_bssn_holds_in_bent_flat_spacetime(solve):
    errors = [solve(BENT, f"--set=h={h}").worst for h in (0.08, 0.04)]
    assert orders(errors) == pytest.approx(4, abs=0.3) and errors[1] < 1e-4


def test_a_black_holes_constraints_vanish(solve):
    def worst(cells):
        end = solve(f"""
            use: [bssn, rk4]
            grid: {{cells: [{cells}, {cells}, {cells}], domain: [[1, 2], [1, 2], [1, 2]]}}
            boundary: {{all: outflow}}
            # Painlevé-Gullstrand coordinates have a flat metric, and all the curvature is in K.
            initial: |
              r = norm(position)
              flat = [[kronecker[i, j] for j] for i]
              state = slice_of(flat, sqrt(2 / r^3) * (flat - 3/2 * outer(position, position) / r^2), 1)
            define: inside = max(abs(position - 1.5)) < 0.25
            diagnostics:
              worst: grid_max(inside * (abs(hamiltonian_constraint) + norm(momentum_constraint)))
        """)
        return end.worst

    assert worst(8) / worst(16) > 10 and worst(16) < 1e-5


def test_primitive_values_come_back_from_conserved_ones(solve):
    end = solve("""
        use: [srhd]
        grid: {cells: [40, 30], dimension: 3}
        define: |
          w = {rho: 2, v: sqrt(1 - 10^(-4*x)) * [2, -3, 6] / 7, p: 10^(8*y - 3)}
        initial: state = conserved(w)
        diagnostics:
          miss: grid_max(max(abs(pressure / w.p - 1), abs(rest_density / 2 - 1), max(abs(velocity - w.v))))
    """)
    assert end.rho[:, 0] == pytest.approx(2 * 10 ** (2 * centres(40)))
    assert end.miss < 1e-4


@pytest.mark.parametrize("velocity", [[0, 0], [0.9, 0], [-0.5, 0.7]])
def test_the_signal_speed_is_sound_seen_from_the_grid(solve, velocity):
    end = solve(f"""
        use: [srhd]
        grid: {{cells: [1], dimension: 2}}
        diagnostics:
          spread: "signal_speed({{rho: 1, v: {velocity}, p: 2}}, X)"
    """)
    angle, sound, v = np.linspace(0, 2 * np.pi, 100_001), np.sqrt(5 / 3 * 2 / 6), np.array(velocity)
    rays = sound * np.stack([np.cos(angle), np.sin(angle)], 1)
    lorentz = 1 / np.sqrt(1 - v @ v)
    seen = (rays[:, 0] / lorentz + v[0] + lorentz / (1 + lorentz) * (rays @ v) * v[0]) / (1 + rays @ v)
    assert end.spread == pytest.approx(np.abs(seen - v[0]).max(), rel=1e-6)


def test_the_figures_in_the_relativistic_blast_are_those_of_its_riemann_problem():
    pressure, velocity, shock, gamma = 1.448, 0.714, 0.828, 5 / 3

    def invariant(p):
        sound = np.sqrt(gamma * p / (10 * (p / (40 / 3)) ** (1 / gamma) + 2.5 * p))
        return 2 / np.sqrt(gamma - 1) * np.arctanh(sound / np.sqrt(gamma - 1))

    assert np.tanh(invariant(40 / 3) - invariant(pressure)) == pytest.approx(velocity, abs=2e-4)
    # Behind a strong shock, each particle's heat is its kinetic energy.
    lorentz = 1 / np.sqrt(1 - velocity**2)
    density = (gamma * lorentz + 1) / (gamma - 1)
    assert (gamma - 1) * density * (lorentz - 1) == pytest.approx(pressure, abs=2e-3)
    assert density * lorentz * velocity / (density * lorentz - 1) == pytest.approx(shock, abs=1e-3)
