description: The Euler equations of an ideal gas.
# Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 3.
# u = {rho, mom, energy} is conserved, w = {rho, v, p} is primitive, and n is an axis.
use: [gas_limits, ideal_gas]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
define: |
  def primitive(u):
      v = u.mom / u.rho
      return {rho: u.rho, v, p: _pressure(u.rho, u.energy - (v[i]*u.mom[i])/2)}

  def conserved(w):
      return {rho: w.rho, mom: w.rho * w.v, energy: _heat(w.rho, w.p) + w.rho * (w.v[i]*w.v[i])/2}

  def flux(w, n):
      f = conserved(w) * w.v[n]
      f.mom[n] += w.p
      f.energy += w.p * w.v[n]
      return f

  def sound_speed(w):
      return sqrt(_bulk_modulus(w.rho, w.p) / w.rho)

  # The fastest wave along n, relative to the gas.
  def signal_speed(w, n):
      return sound_speed(w)

  velocity = primitive(state).v
  pressure = primitive(state).p
  _own_flux = flux
  _has_symmetric_stress = true
  _physical_limits = gas_limits._of(primitive, conserved)
