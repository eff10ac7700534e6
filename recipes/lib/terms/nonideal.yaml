description: What the terms share that let a magnetic field slip through a gas.
# Their electric field acts along edges, which keeps div B, and its Poynting flux heats the gas.
# Bai & Stone (2011), Astrophys. J. 736, 144.
use: [finite_volume, magnetic_faces, magnetic_edges]
needs: [rho, B, div_B]
refuses:
  relativistic_limits: this term is Newtonian, so use `mhd` or `isothermal_mhd`
define: |
  # The current along the edges that lie across the axes a and b.
  def _current(a, b):
      if a == b or max(a, b) >= dimension:
          return 0
      elif a > b:
          return -_current(b, a)
      return grid_geometry._circulation(B[b], b, a) - grid_geometry._circulation(B[a], a, b)

  # The flux of B[b] along a, where the field lines move at drift(a, b) through the gas.
  def _drifting(drift, a, b):
      field = averaged(B, _current(a, b))
      return drift[a] * field[b] - drift[b] * field[a]

  # `flux(a, b)` is that of B[b] along a, for a < b.
  def _rates(flux):
      def signed(a, b):
          return 0 if a == b else -signed(b, a) if a > b else _at_walls(flux(a, b), cell_state, a, b)
      def poynting(a):
          return sum(averaged(signed(a, b) * averaged(B[b], _current(a, b)), B[a]) for b in range(dimension) if b != a)
      rates = {B: [-sum(_swept(signed(a, b), a, b) for a in range(axes)) for b]}
      if equation_set._has_energy:
          rates.energy = -sum(grid_geometry._outflow(poynting(a), a) for a in range(axes))
      return rates
