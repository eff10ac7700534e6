description: Special-relativistic hydrodynamics of an ideal gas, in units where light moves at 1.
# Martí & Müller (2003), Living Rev. Relativ. 6, 7.
# u = {rho, mom, energy} is in the grid's frame, with the rest energy. In w = {rho, v, p}, rho and p are in the gas's.
use: [relativistic_limits, relativistic_gas]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
define: |
  lorentz_factor = _lorentz_factor
  primitive = _primitive

  def conserved(w):
      inertia = _enthalpy(w) * lorentz_factor(w)^2
      return {rho: w.rho * lorentz_factor(w), mom: inertia * w.v, energy: inertia - w.p}

  def flux(w, n):
      f = conserved(w) * w.v[n]
      f.mom[n] += w.p
      f.energy += w.p * w.v[n]
      return f

  def sound_speed(w):
      return sqrt(gamma * w.p / _enthalpy(w))

  def signal_speed(w, n):
      return _signal_speed(w, gamma * w.p / _enthalpy(w), n)

  rest_density = primitive(state).rho
  velocity = primitive(state).v
  pressure = primitive(state).p
  _own_flux = flux
  _has_symmetric_stress = true
  _is_galilean = false
  _physical_limits = relativistic_limits._of(primitive, _cold_energy)
  _for_reconstruction = relativistic_gas._for_reconstruction
  _from_reconstruction = relativistic_gas._from_reconstruction
