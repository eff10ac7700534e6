description: Piecewise parabolic reconstruction that keeps smooth extrema, of fourth order.
# Colella & Woodward (1984), J. Comput. Phys. 54, 174. Limiter: Colella & Sekora (2008), J. Comput. Phys. 227, 7069.
use: [slope_limiting]
define: |
  # A curvature is believed only as far as those nearby bear it out.
  def _believed(curvature, nearby):
      return _nearer_zero(curvature, 1.25 * nearby)

  def reconstruct(w, n):
      bend = (w@(n-1) + w@(n+1)) - 2*w
      mean = (w@(n-1/2) + w@(n+1/2)) / 2
      sag = (bend@(n-1/2) + bend@(n+1/2)) / 12
      overshoots = abs(sag) > abs(w@(n+1/2) - w@(n-1/2)) / 2
      bend_at_face = _nearer_zero(bend@(n-1/2), bend@(n+1/2))
      face = mean - (_believed(6*sag, bend_at_face) / 6 if overshoots else sag)

      # From the cell's mean to its two faces.
      down = face@(n-1/2) - w
      up = face@(n+1/2) - w
      is_extremum = _nearer_zero(-down, up) == 0 or _nearer_zero(w - w@(n-1), w@(n+1) - w) == 0
      curvature = 6 * (down + up)
      kept = _believed(curvature, _nearer_zero(bend_at_face@(n-1/2), bend_at_face@(n+1/2)))
      share = kept / curvature if kept != 0 else 0
      high = w + (share*up if is_extremum else _nearer_zero(up, -2*down))
      low = w + (share*down if is_extremum else _nearer_zero(down, -2*up))
      return {left: high@(n-1/2), right: low@(n+1/2)}
