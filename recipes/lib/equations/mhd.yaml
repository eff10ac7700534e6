description: Ideal magnetohydrodynamics of an ideal gas, in units where the magnetic pressure is B²/2.
# Stone, Gardiner, Teuben, Hawley & Simon (2008), Astrophys. J. Suppl. 178, 137.
# u = {rho, mom, energy, B} is conserved, w = {rho, v, p, B} is primitive, and n is an axis.
use: [gas_limits, ideal_gas, magnetism]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
  B: {type: vector, at: face, divergence_free: true}
define: |
  magnetic_pressure = _magnetic_pressure

  def primitive(u):
      v = u.mom / u.rho
      p = _pressure(u.rho, u.energy - (v[i]*u.mom[i])/2 - magnetic_pressure(u))
      return {rho: u.rho, v, p, B: averaged(u.B, u.rho)}

  def conserved(w):
      energy = _heat(w.rho, w.p) + w.rho * (w.v[i]*w.v[i])/2 + magnetic_pressure(w)
      return {rho: w.rho, mom: w.rho * w.v, energy, B: w.B}

  # The flux of q = {rho, v, B, energy, total_pressure}.
  def transport(q, n):
      f = _transport(q, n)
      f.energy = (q.energy + q.total_pressure) * q.v[n] - q.B[n] * (q.v[i]*q.B[i])
      return f

  def with_totals(w):
      return {rho: w.rho, v: w.v, B: w.B, energy: conserved(w).energy, total_pressure: w.p + magnetic_pressure(w)}

  def flux(w, n):
      return transport(with_totals(w), n)

  def sound_speed(w):
      return sqrt(_bulk_modulus(w.rho, w.p) / w.rho)

  def fast_speed_squared(w, n):
      return _fast_speed_squared(w, _bulk_modulus(w.rho, w.p), n)

  def signal_speed(w, n):
      return sqrt(fast_speed_squared(w, n))

  velocity = primitive(state).v
  pressure = primitive(state).p
  magnetic_field = primitive(state).B  # At cell centres.
  _own_flux = flux
  _has_symmetric_stress = true
  _in_space = magnetism._in_space
  _gas = {conserved, flux, signal_speed, with_totals, transport}
  _physical_limits = gas_limits._of(primitive, conserved)
