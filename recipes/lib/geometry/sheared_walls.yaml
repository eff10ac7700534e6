description: The walls of `shearing_box`, which are joined while they slide past each other.
# Hawley, Gammie & Balbus (1995), Astrophys. J. 440, 742. Fluxes on the walls: Gressel & Ziegler (2007),
# Comput. Phys. Commun. 176, 652.
use: [moving_frame]
needs: [omega, shear]
define: |
  _jump = shear * omega * (domain[0, 1] - domain[0, 0])

  # The mean over a cell of what lies opposite a wall, which has slid along y. `row(k)` is that, k cells further on.
  def _remapped(row, side, half_slope):
      if axes == 1:
          return row(0)
      cells_on = side * _jump * moving_frame._time / dx[1]
      whole = int(floor(cells_on)) % cells[1]
      part = cells_on - floor(cells_on)
      q = [row(whole + k) for k in range(-1, 3)]
      return q[1] + part * (q[2] - q[1] + (1 - part) * (half_slope(q[0], q[1], q[2]) - half_slope(q[1], q[2], q[3])))

  def _sheared():
      assert normal == 0, "the rule 'sheared' is for the axis x"
      def row(k):
          return moving_frame._moved(opposite(Y, k), -moving_frame._shear_flow - side * _jump)
      return moving_frame._moved(_remapped(row, side, moving_frame._half_slope), moving_frame._shear_flow)

  # Both walls take the mean of their two fluxes, so what leaves by one enters by the other.
  def _matched(flux, n, moved):
      if n != 0 or not (is_joined(0, -1) and is_joined(0, 1)):
          return flux
      def is_on(side):
          return index[0] == (0 if side < 0 else cells[0])
      def speed(side):
          return -shear * omega * domain[0, 0 if side < 0 else 1]
      def central(below, here, above):
          return (above - below) / 4
      def from_opposite(side):
          def row(k):
              return moved(slide(grid_max(flux if is_on(-side) else -inf, X), Y, k), -speed(-side))
          return moved(_remapped(row, side, central), speed(side))
      return (flux + (from_opposite(-1) if is_on(-1) else from_opposite(1))) / 2 if is_on(-1) or is_on(1) else flux

  def flow_changes._joined(flux, n):
      gas = _matched(equation_set._gas_of(flux), n, moving_frame._moved)
      flux.rho = gas.rho
      flux.mom = gas.mom
      if equation_set._has_energy:
          flux.energy = gas.energy
      return flux

  # This keeps the vertical field's total. That along y is wound up by the shear.
  def flow_changes._joined_field(flux, n, component):
      def unmoved(f, speed):
          return f
      return _matched(flux, n, unmoved) if component == 2 else flux
