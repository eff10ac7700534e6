description: The mean flow of each row of a disc, and the fluxes in a frame that moves with it.
# Masset (2000), Astron. Astrophys. Suppl. 141, 165.
use: [moving_frame]
define: |
  # Beyond a wall that copies the gas it is mirrored, and beyond any other it goes on in a straight line.
  def _extended(speed, n):
      extended = speed
      for side in range(-1, 2, 2):
          for k in range(1, 5):
              depth = -index[n] if side < 0 else index[n] - cells[n] + 1
              def inward(count):
                  return speed@(n-(side*count))
              ghost = inward(k) + k * (inward(k) - inward(k + 1)) if imposes(n, side) else inward(2*k - 1)
              extended = ghost if depth == k else extended
      return extended

  def _mean_flow():
      speed = moving_frame._shear_flow
      if is_same(speed, 0):
          speed = grid_sum(start_state.mom[1], Y) / grid_sum(start_state.rho, Y)
      for n in range(axes):
          if varies(speed, n) and not is_periodic[n] and not is_joined(n, -1):
              speed = _extended(speed, n)
      return speed

  _speed = _mean_flow()
  flow_changes._frame_speed = _speed

  def flow_changes._in_frame(w):
      w.v[1] -= averaged(_speed, w.rho)
      return w

  def flow_changes._from_frame(flux):
      return moving_frame._moved(flux, averaged(_speed, flux.rho))
