description: Ideal magnetohydrodynamics of a gas whose speed of sound is given, as `isothermal_speed`.
# Mignone (2007), J. Comput. Phys. 225, 1427. u = {rho, mom, B} is conserved, and w = {rho, v, B} is primitive.
use: [isothermal_gas, magnetism, isothermal_fan]
fields:
  rho: real
  mom: vector
  B: {type: vector, at: face, divergence_free: true}
define: |
  magnetic_pressure = _magnetic_pressure

  def primitive(u):
      return {rho: u.rho, v: u.mom / u.rho, B: averaged(u.B, u.rho)}

  def conserved(w):
      return {rho: w.rho, mom: w.rho * w.v, B: w.B}

  def flux(w, n):
      w.total_pressure = _pressure(w) + magnetic_pressure(w)
      return _transport(w, n)

  sound_speed = _sound_speed

  def fast_speed_squared(w, n):
      return _fast_speed_squared(w, _pressure(w), n)

  def signal_speed(w, n):
      return sqrt(fast_speed_squared(w, n))

  def _hlld(L, R, n):
      return isothermal_fan._flux(_gas, L, R, n)

  velocity = primitive(state).v
  pressure = _pressure(state)
  magnetic_field = primitive(state).B  # At cell centres.
  _own_flux = flux
  _has_symmetric_stress = true
  _has_energy = false
  _in_space = magnetism._in_space
  _gas = {conserved, flux, signal_speed, fast_speed_squared}
  _physical_limits = _limits(primitive)
