description: Special-relativistic magnetohydrodynamics of an ideal gas, in units where light moves at 1.
# Mignone & Bodo (2006), MNRAS 368, 1040. The fast speed is bounded as in Gammie, McKinney & Tóth (2003), Astrophys. J. 589, 444.
# u = {rho, mom, energy, B} is in the grid's frame, with the rest energy. In w = {rho, v, p, B}, rho and p are in the gas's.
use: [relativistic_gas, magnetism, srmhd_recovery, srmhd_limits]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
  B: {type: vector, at: face, divergence_free: true}
define: |
  lorentz_factor = _lorentz_factor
  primitive = srmhd_recovery._primitive

  # In the gas's frame.
  def magnetic_pressure(w):
      B = averaged(w.B, w.rho)
      return ((B[i]*B[i]) * (1 - w.v[j]*w.v[j]) + (w.v[k]*B[k])^2) / 2

  def conserved(w):
      B = averaged(w.B, w.rho)
      inertia = _enthalpy(w) * lorentz_factor(w)^2 + B[i]*B[i]
      return {rho: w.rho * lorentz_factor(w), mom: inertia * w.v - (w.v[i]*B[i]) * B,
              energy: inertia - w.p - magnetic_pressure(w), B: w.B}

  def flux(w, n):
      u = conserved(w)
      tension = w.B[n] * ((1 - w.v[i]*w.v[i]) * w.B + (w.v[j]*w.B[j]) * w.v)
      f = {rho: u.rho * w.v[n], mom: u.mom * w.v[n] - tension, energy: u.mom[n], B: w.v[n]*w.B - w.B[n]*w.v}
      f.mom[n] += w.p + magnetic_pressure(w)
      f.B[n] = 0
      return f

  def sound_speed(w):
      return sqrt(gamma * w.p / _enthalpy(w))

  def signal_speed(w, n):
      fast = (gamma * w.p + 2 * magnetic_pressure(w)) / (_enthalpy(w) + 2 * magnetic_pressure(w))
      return _signal_speed(w, min(fast, 1 - machine_epsilon), n)

  rest_density = primitive(state).rho
  velocity = primitive(state).v
  pressure = primitive(state).p
  magnetic_field = primitive(state).B  # At cell centres, in the grid's frame.
  _own_flux = flux
  _has_symmetric_stress = true
  _is_galilean = false
  _in_space = magnetism._in_space
  _for_reconstruction = relativistic_gas._for_reconstruction
  _from_reconstruction = relativistic_gas._from_reconstruction
  _physical_limits = srmhd_limits._of(primitive)
