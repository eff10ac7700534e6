description: The ions of a weakly ionised gas drift through its neutrals, and take the magnetic field along.
# Mac Low, Norman, Königl & Wardle (1995), Astrophys. J. 442, 726. Drag balances the Lorentz force.
use: [nonideal]
needs: [rho, B]
parameters:
  collision_rate: 1000  # Of a neutral with ions: the drag coefficient times the density of ions.
define: |
  # Replace this for one that varies.
  local_collision_rate = collision_rate

  def _flux(a, b):
      def here(q):
          return averaged(q, _current(a, b))
      force = [sum(here(B[k]) / here(rho) * here(_current(k, n)) for k) for n]
      return _drifting(force / here(local_collision_rate), a, b)

  _rate = grid_geometry._diffusion_rate(sum(cell_state.B^2) / rho / averaged(local_collision_rate, rho))
  courant._ambipolar_rate = 4 * _rate
diffusion: |
  d_dt(state) = _rates(_flux)
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.125 / grid_max(_rate)
