description: Limited slopes on cells that are uneven or curved.
# Mignone (2014), J. Comput. Phys. 270, 784.
use: [grid_geometry]
define: |
  # From a cell's centre of volume to its two faces, by Simpson's rule. Ghosts mirror the cells inside, so that a wall
  # that reflects stays closed.
  def _reaches(n):
      opening = grid_measures._opening(n)
      low = opening@(n-1/2)
      high = opening@(n+1/2)
      lean = (high - low) / (low + 4*opening + high) if varies(opening, n) else 0
      inside = {down: dx[n] / 2 * (1 + lean), up: dx[n] / 2 * (1 - lean)}
      reach = inside
      if not is_periodic[n]:
          image = {down: inside.up, up: inside.down}
          for k in range(1, 3):
              reach = image@(n+(2*k-1)) if index[n] == -k else image@(n-(2*k-1)) if index[n] == cells[n] - 1 + k else reach
      return reach

  def _uneven(w, n, limiter, is_van_leer):
      reach = _reaches(n)
      behind = reach.up@(n-1) + reach.down
      ahead = reach.up + reach.down@(n+1)
      a = w - w@(n-1)
      b = w@(n+1) - w
      if is_van_leer and not (is_axis(n, -1) or is_axis(n, 1)):
          # A weighted harmonic mean. No face passes its neighbour, which costs a line at most a share (dx / r)^2 of its slope.
          slack = 1 / min(reach.up / ahead + reach.down / behind, 1)
          slope = a*b / (a * (slack * reach.up) + b * (slack * reach.down)) if a*b > 0 else 0
          return {up: slope * reach.up, down: slope * reach.down}
      elif is_van_leer:
          # Mignone's form keeps all of it, for more work.
          forward = ahead / reach.up
          backward = behind / reach.down
          a *= ahead / behind
          slope = a*b * (forward*a + backward*b) / (a^2 + (forward + backward - 2) * (a*b) + b^2) if a*b > 0 else 0
          return {up: slope * (reach.up / ahead), down: slope * (reach.down / ahead)}
      size = reach.down + reach.up
      s = limiter(a * (size / behind), b * (size / ahead))
      # A limiter that stays between the neighbours on an even grid is made to do so here.
      def towards(jump, length, apart):
          return copysign(min(abs(s) * (2 * length / size), max(abs(jump), abs(s) * (apart / size))), s)
      return {up: towards(b, reach.up, ahead), down: towards(a, reach.down, behind)}
