description: A lattice Boltzmann fluid on two axes, with two relaxation times. A cell and a step are the units.
# Qian, d'Humières & Lallemand (1992), Europhys. Lett. 17, 479. Incompressible: He & Luo (1997), J. Stat. Phys. 88, 927.
# Collisions: Ginzburg, Verhaeghe & d'Humières (2008), Commun. Comput. Phys. 3, 427.
# Where `solid` holds, the fluid bounces back from a wall that has the velocity `wall_velocity`.
use: [grid_geometry]
needs: [solid, wall_velocity, lattice_viscosity]
fields:
  f: real[9]
define: |
  # Population 8 - q moves against population q.
  _c = [[q // 3 - 1, q % 3 - 1] for q in range(9)]
  _w = [4/9 / 4^sum(abs(_c[q])) for q in range(9)]

  def _opposite(g):
      return [g[8 - q] for q in range(9)]

  def _along(v):
      return [_c[q, 0] * v[0] + _c[q, 1] * v[1] for q in range(9)]

  def _momentum(g):
      return [_c[q, n] * g[q] for n in range(2)]

  def equilibrium(rho, v):
      return _w * (rho + 3 * _along(v) + 9/2 * _along(v)^2 - 3/2 * (v[0]^2 + v[1]^2))

  def _from_upstream(g):
      return [shift(g[q], -_c[q]) for q in range(9)]

  _is_walled = _from_upstream([solid for q in range(9)])
  _bounced = _opposite(f) + 6 * _w * _along(wall_velocity)

  density = sum(f)
  velocity = 0 if solid else _momentum(f)
  # What the cell's fluid gives to the solid next to it in one step.
  wall_force = 0 if solid else -_momentum(_bounced + _opposite(f) if _is_walled else 0)
step: |
  assert grid_measures._is_plain, "d2q9 needs an even Cartesian grid"
  arrived = _bounced if _is_walled else _from_upstream(f)
  excess = arrived - equilibrium(sum(arrived), _momentum(arrived))
  even = 1/2 + 3 * lattice_viscosity
  odd = 1/2 + min(3/16 / (3 * lattice_viscosity), 1/2)
  f = _w if solid else arrived - (excess + _opposite(excess)) / (2*even) - (excess - _opposite(excess)) / (2*odd)
