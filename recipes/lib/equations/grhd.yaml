description: An ideal gas in a given spacetime, in units where light moves at 1.
# Banyuls, Font, Ibáñez, Martí & Miralles (1997), Astrophys. J. 476, 221. u = {rho, mom, energy} is per volume of coordinates,
# with the rest energy. In w = {rho, u, p}, u is the four-velocity with its index down. `primitive` adds v = dx/dt.
use: [relativistic_gas, relativistic_limits, curved_spacetime]
parameters:
  gamma: 5/3
fields:
  rho: real
  mom: vector
  energy: real
define: |
  def lorentz_factor(w):
      return sqrt(1 + dot(w.u, _raised(w.u, w.rho)))

  def _moving(w):
      w.v = _here(w.rho).lapse * _raised(w.u, w.rho) / lorentz_factor(w) - _here(w.rho).shift
      return w

  # To an observer at rest in the slice, the gas is that of special relativity.
  def _locally(u):
      unit = abs(u.rho) + sum(abs(u.mom))
      return {rho: u.rho, mom: [unit * sqrt(dot(u.mom / unit, _raised(u.mom / unit, u.rho)))], energy: u.energy}

  def primitive(u):
      w = _primitive(_locally(u))
      return _moving({rho: w.rho / _root(u.rho), u: u.mom / u.rho * (w.rho / _enthalpy(w)), p: w.p / _root(u.rho)})

  def conserved(w):
      W = lorentz_factor(w)
      return _root(w.rho) * {rho: w.rho * W, mom: _enthalpy(w) * W * w.u, energy: _enthalpy(w) * W^2 - w.p}

  def flux(w, n):
      f = conserved(w) * _moving(w).v[n]
      f.mom[n] += _root(w.rho) * w.p * _here(w.rho).lapse
      f.energy += _root(w.rho) * w.p * (_moving(w).v[n] + _here(w.rho).shift[n])
      return f

  def sound_speed(w):
      return sqrt(gamma * w.p / _enthalpy(w))

  def signal_speed(w, n):
      v = _raised(w.u, w.rho)[n] / lorentz_factor(w)
      sigma = gamma * w.p / (_enthalpy(w) - gamma * w.p) / lorentz_factor(w)^2
      spread = sqrt(sigma * (_inverse(w.rho)[n, n] * (1 + sigma) - v^2))
      lapse = _here(w.rho).lapse
      return abs(lapse * v / (1 + sigma) - _here(w.rho).shift[n] - w.v[n]) + abs(lapse) * spread / (1 + sigma)

  rest_density = primitive(state).rho
  velocity = primitive(state).v
  pressure = primitive(state).p
  _own_flux = flux
  _is_galilean = false
  def _cold(u):
      return _cold_energy(_locally(u))
  _physical_limits = relativistic_limits._of(primitive, _cold)
  _from_reconstruction = _moving
equations: |
  d_dt(state) = _sources(_physical_limits.primitive(state), state)
