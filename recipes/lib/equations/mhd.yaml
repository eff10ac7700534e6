description: Ideal magnetohydrodynamics of an ideal gas, in units where the magnetic pressure is B²/2.
# Stone, Gardiner, Teuben, Hawley & Simon (2008), Astrophys. J. Suppl. 178, 137.
# u = {rho, mom, energy, B} is conserved, w = {rho, v, p, B} is primitive, and n is an axis.
use: [gas_limits, grid_geometry]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
  B: {type: vector, at: face, divergence_free: true}
define: |
  def magnetic_pressure(w):
      return sum(averaged(w.B, w.rho)^2) / 2

  def primitive(u):
      v = u.mom / u.rho
      p = (gamma - 1) * (u.energy - (v[i]*u.mom[i])/2 - magnetic_pressure(u))
      return {rho: u.rho, v, p, B: averaged(u.B, u.rho)}

  def conserved(w):
      energy = w.p / (gamma - 1) + w.rho * (w.v[i]*w.v[i])/2 + magnetic_pressure(w)
      return {rho: w.rho, mom: w.rho * w.v, energy, B: w.B}

  # The flux of q = {rho, v, B, energy, total_pressure}.
  def transport(q, n):
      mass = q.rho * q.v[n]
      f = {rho: mass, mom: mass*q.v - q.B[n]*q.B, B: q.v[n]*q.B - q.B[n]*q.v,
           energy: (q.energy + q.total_pressure) * q.v[n] - q.B[n] * (q.v[i]*q.B[i])}
      f.mom[n] += q.total_pressure
      f.B[n] = 0
      return f

  def with_totals(w):
      return {rho: w.rho, v: w.v, B: w.B, energy: conserved(w).energy, total_pressure: w.p + magnetic_pressure(w)}

  def flux(w, n):
      return transport(with_totals(w), n)

  def sound_speed(w):
      return sqrt(gamma * w.p / w.rho)

  def fast_speed_squared(w, n):
      gas = gamma * w.p / 2
      transverse = sum(0 if k == n else w.B[k]^2 for k)
      total = gas + magnetic_pressure(w)
      # In single precision the square of a pressure may be out of range.
      unit = max(total, least_real) if machine_epsilon > 1e-10 else 1
      return (total + unit * sqrt(((gas - magnetic_pressure(w)) / unit)^2 + 2 * (gas / unit) * (transverse / unit))) / w.rho

  def signal_speed(w, n):
      return sqrt(fast_speed_squared(w, n))

  velocity = primitive(state).v
  pressure = primitive(state).p
  magnetic_field = primitive(state).B  # At cell centres.
  _own_flux = flux
  _has_symmetric_stress = true

  def _in_space(w):
      w.v = grid_geometry._in_three(w.v)
      w.B = grid_geometry._in_three(w.B)
      return w

  _physical_limits = gas_limits._of(primitive, conserved)
