description: What the magnetised gases share.
# Stone, Gardiner, Teuben, Hawley & Simon (2008), Astrophys. J. Suppl. 178, 137.
use: [grid_geometry]
define: |
  def _magnetic_pressure(w):
      return sum(averaged(w.B, w.rho)^2) / 2

  # The flux of q = {rho, v, B, total_pressure}.
  def _transport(q, n):
      mass = q.rho * q.v[n]
      f = {rho: mass, mom: mass*q.v - q.B[n]*q.B, B: q.v[n]*q.B - q.B[n]*q.v}
      f.mom[n] += q.total_pressure
      f.B[n] = 0
      return f

  def _fast_speed_squared(w, bulk_modulus, n):
      gas = bulk_modulus / 2
      transverse = sum(0 if k == n else w.B[k]^2 for k)
      total = gas + _magnetic_pressure(w)
      # In single precision the square of a pressure may be out of range.
      unit = max(total, least_real) if machine_epsilon > 1e-10 else 1
      return (total + unit * sqrt(((gas - _magnetic_pressure(w)) / unit)^2 + 2 * (gas / unit) * (transverse / unit))) / w.rho

  def _in_space(w):
      w.v = grid_geometry._in_three(w.v)
      w.B = grid_geometry._in_three(w.B)
      return w
