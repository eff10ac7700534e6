description: The Hall term, by which a magnetic field moves with the electrons.
# Tóth, Ma & Gombosi (2008), J. Comput. Phys. 227, 6967. The electrons drift at -hall_coefficient J / rho.
use: [nonideal]
needs: [rho]
refuses: {forward_euler: "whistlers grow under it, so use `vl2` or `ssprk2`"}
parameters:
  hall_coefficient: 0.01
define: |
  # Replace this for one that varies.
  local_hall_coefficient = hall_coefficient

  _diffusivity = abs(averaged(local_hall_coefficient, rho)) * sqrt(sum(cell_state.B^2)) / rho

  def _flux(a, b):
      J = _current(a, b)
      currents = grid_geometry._oriented([averaged(_current((n + 1) % 3, (n + 2) % 3), J) for n in range(3)])
      # Second-order integrators let the shortest whistlers grow. This damps them, and fades as the square of the cell.
      damping = averaged(_diffusivity, J) / 10 * sum((J@(n-1) + J@(n+1)) - 2*J for n in range(axes))
      return _drifting(-averaged(local_hall_coefficient, J) * (currents / averaged(rho, J)), a, b) + damping

  courant._whistler_rate = 5 * grid_geometry._diffusion_rate(_diffusivity)
equations: |
  assert dimension == 3, "the Hall term needs three components: write `dimension: 3` under `grid`"
  d_dt(state) = _rates(_flux)
