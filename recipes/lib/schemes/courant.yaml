description: How fast waves and diffusion cross the cells of finite volumes.
# Courant, Friedrichs & Lewy (1928), Math. Ann. 100, 32.
use: [flow_changes, grid_geometry]
needs: [signal_speed, cfl]
define: |
  # Cells that the fastest wave crosses in unit time, along each axis.
  def _crossing_rates(w):
      return [_over_depth(abs(_in_frame(w).v[n]) + signal_speed(w, n), n) for n in range(axes)]

  # A cell's depth is its volume over the mean area of its two faces.
  def _over_depth(speed, n):
      if not grid_measures._is_curved:
          return grid_geometry._over(speed, dx[n])
      opening = grid_measures._opening(n)
      return speed * ((opening@(n-1/2) + opening@(n+1/2)) / 2 * grid_measures._per_volume(n))

  # A step is stable while it is shorter than the inverse of the sum of such rates, since all axes and terms
  # act at once. Of terms that spread different fields, only the fastest counts.
  def _joint_rate(rates):
      return sum(rates)
  _viscous_rate = 0
  _conductive_rate = 0
  _aligned_rate = 0
  _ohmic_rate = 0
  _ambipolar_rate = 0
  _whistler_rate = 0

  def _pace(w):
      rates = _crossing_rates(w)
      spreading = max(_viscous_rate, _conductive_rate + _aligned_rate)
      if not is_same(_ohmic_rate + _ambipolar_rate, 0):
          spreading = max(spreading, _ohmic_rate + _ambipolar_rate)
      return max(max(rates), cfl * (_joint_rate(rates) + _whistler_rate + (0 if splits_diffusion else spreading)))

  # What a wall lets in may be faster than anything inside.
  def _with_inflows(pace, cell_state_of):
      for n in range(axes):
          for side in range(-1, 2, 2):
              if imposes(n, side):
                  beside = index[n] == (0 if side < 0 else cells[n] - 1)
                  pace = max(_pace(cell_state_of(beyond(state, n, side))) if beside else 0, pace)
      return pace
