description: Piecewise linear reconstruction with a slope limiter.
# van Leer (1979), J. Comput. Phys. 32, 101.
use: [grid_geometry, slope_limiting, uneven_slopes]
constants:
  limiter: van_leer
define: |
  # A limiter takes the differences to both neighbours, and gives the change from centre to face:
  # half the limited slope.
  def van_leer(a, b):
      if machine_epsilon < 1e-10:
          return a*b / (a + b) if a*b > 0 else 0
      return _half_harmonic_mean(a, b, a + b)

  def minmod(a, b):
      return _nearer_zero(a, b) / 2

  # Monotonised central.
  def mc(a, b):
      return minmod(4 * minmod(a, b), (a + b)/2)

  _stays_between_neighbours = true

  # The states on both sides of the faces that are normal to axis n.
  def reconstruct(w, n):
      if varies(dx[n], n) or varies(grid_measures._opening(n), n):
          change = _uneven(w, n, limiter, is_same(limiter, van_leer) and machine_epsilon < 1e-10)
          return {left: (w + change.up)@(n-1/2), right: (w - change.down)@(n+1/2)}
      s = limiter(w - w@(n-1), w@(n+1) - w)
      return {left: (w + s)@(n-1/2), right: (w - s)@(n+1/2)}
