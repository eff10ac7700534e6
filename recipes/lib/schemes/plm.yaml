description: Piecewise linear reconstruction with a slope limiter.
# van Leer (1979), J. Comput. Phys. 32, 101. Uneven and curved cells: Mignone (2014), J. Comput. Phys. 270, 784.
use: [grid_geometry]
constants:
  limiter: van_leer
define: |
  # A limiter takes the differences to both neighbours, and gives the change from centre to face:
  # half the limited slope.
  def van_leer(a, b):
      if machine_epsilon < 1e-10:
          return a*b / (a + b) if a*b > 0 else 0
      # In single precision the product of two differences may be out of range.
      least = _nearer_zero(a, b)
      return least - least * (least / (a + b)) if least != 0 else 0

  def minmod(a, b):
      return _nearer_zero(a, b) / 2

  # It is 0 if their signs differ.
  def _nearer_zero(a, b):
      return max(min(a, b), min(max(a, b), 0))

  # Monotonised central.
  def mc(a, b):
      return minmod(4 * minmod(a, b), (a + b)/2)

  _stays_between_neighbours = true

  # From a cell's centre of volume to its two faces, by Simpson's rule. Ghosts mirror the cells inside, so that a wall
  # that reflects stays closed.
  def _reaches(n):
      opening = grid_geometry._opening(n)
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

  def _uneven(w, n):
      reach = _reaches(n)
      behind = reach.up@(n-1) + reach.down
      ahead = reach.up + reach.down@(n+1)
      a = w - w@(n-1)
      b = w@(n+1) - w
      is_van_leer = is_same(limiter, van_leer) and machine_epsilon < 1e-10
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

  # The states on both sides of the faces that are normal to axis n.
  def reconstruct(w, n):
      if varies(dx[n], n) or varies(grid_geometry._opening(n), n):
          change = _uneven(w, n)
          return {left: (w + change.up)@(n-1/2), right: (w - change.down)@(n+1/2)}
      s = limiter(w - w@(n-1), w@(n+1) - w)
      return {left: (w + s)@(n-1/2), right: (w - s)@(n+1/2)}
