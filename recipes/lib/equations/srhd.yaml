description: Special-relativistic hydrodynamics of an ideal gas, in units where light moves at 1.
# Martí & Müller (2003), Living Rev. Relativ. 6, 7. Wave speeds: Mignone & Bodo (2005), MNRAS 364, 126.
# u = {rho, mom, energy} is in the grid's frame, with the rest energy. In w = {rho, v, p}, rho and p are in the gas's.
use: [relativistic_limits]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
define: |
  def lorentz_factor(w):
      return 1 / sqrt(1 - w.v[i]*w.v[i])

  def _enthalpy(w):
      return w.rho + gamma / (gamma - 1) * w.p

  # Newton's method finds the pressure, in units of the energy, so that no square is out of range.
  # The error squares at each pass, so the last change may be far above rounding.
  def primitive(u):
      mass = u.rho / u.energy
      mom2 = sum((u.mom / u.energy)^2)
      p = (gamma - 1) * (1 - sqrt(mom2 + mass^2))
      change = p
      passes = 0
      while p > 0 and abs(change) > 1e-8 * p and 1 + change/8 != 1 and passes < 30:
          total = 1 + p
          v2 = mom2 / total^2
          miss = total * (1 - v2) - mass * sqrt(1 - v2) - gamma / (gamma - 1) * p
          change = miss / (gamma / (gamma - 1) - 1 - v2 + mass * v2 / (total * sqrt(1 - v2)))
          p = max(p + change, p / 8)
          passes += 1
      v = u.mom / u.energy / (1 + p)
      return {rho: u.rho * sqrt(1 - v[i]*v[i]), v, p: p * u.energy}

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

  # Of the two sound waves, the one that runs against the flow differs more from v[n].
  def signal_speed(w, n):
      c2 = gamma * w.p / _enthalpy(w)
      sigma = c2 * (1 - w.v[i]*w.v[i]) / (1 - c2)
      return (sigma * abs(w.v[n]) + sqrt(sigma * (1 - w.v[n]^2 + sigma))) / (1 + sigma)

  rest_density = primitive(state).rho
  velocity = primitive(state).v
  pressure = primitive(state).p
  _own_flux = flux
  _has_symmetric_stress = true
  _is_galilean = false
  _physical_limits = relativistic_limits._of(primitive)

  # Every four-velocity is slower than light, however its components are limited.
  def _for_reconstruction(w):
      w.v *= lorentz_factor(w)
      return w

  def _from_reconstruction(q):
      q.v /= sqrt(1 + q.v[i]*q.v[i])
      return q
