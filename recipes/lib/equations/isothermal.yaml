description: A gas whose speed of sound is given, as `isothermal_speed`.
# LeVeque, Finite Volume Methods for Hyperbolic Problems, section 14.6. u = {rho, mom} is conserved, and w = {rho, v} is primitive.
use: [isothermal_gas]
fields:
  rho: real
  mom: vector
define: |
  def primitive(u):
      return {rho: u.rho, v: u.mom / u.rho}

  def conserved(w):
      return {rho: w.rho, mom: w.rho * w.v}

  def flux(w, n):
      f = conserved(w) * w.v[n]
      f.mom[n] += _pressure(w)
      return f

  sound_speed = _sound_speed

  def signal_speed(w, n):
      return sound_speed(w)

  velocity = primitive(state).v
  pressure = _pressure(state)
  _own_flux = flux
  _has_symmetric_stress = true
  _has_energy = false
  _physical_limits = _limits(primitive)
