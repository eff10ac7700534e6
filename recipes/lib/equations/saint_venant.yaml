description: The shallow-water equations, whose bed may be dry. It is flat without `bathymetry`.
# Saint-Venant (1871), C. R. Acad. Sci. 73, 147. u = {depth, discharge} is conserved, and w = {h, v} is primitive.
parameters:
  g: 9.81
fields:
  depth: real
  discharge: vector
define: |
  # A film is at rest if it is so thin that its digits are running out.
  def primitive(u):
      return {h: u.depth, v: u.discharge / u.depth if u.depth > least_real / machine_epsilon else 0}

  def conserved(w):
      return {depth: w.h, discharge: w.h * w.v}

  def flux(w, n):
      f = conserved(w) * w.v[n]
      f.discharge[n] += g * w.h^2 / 2
      return f

  def signal_speed(w, n):
      return sqrt(g * w.h)

  velocity = primitive(state).v

  # For `finite_volume`: see `gas_limits`.
  def _admits(w):
      return w.h >= 0
  def _holds(u):
      return u.depth >= 0 and isfinite(sum(u.discharge))
  # No water outruns the fastest dam break nearby. A thin film would, by its errors, and so shorten every step.
  def _trusts(trial, start):
      w = _clamped(start)
      front = abs(w.v) + 2 * signal_speed(w, 0)
      fastest = max(max(front@(n-1), front, front@(n+1)) for n in range(axes))
      return _holds(trial) and all(abs(primitive(trial).v) <= 1.001 * fastest)
  def _is_sound(w, u):
      return _admits(w)
  def _check(w, u):
      assert _admits(w), "the depth is {}, but may not be negative: check `initial` and any `step`", w.h
      return true
  def _mended(u, start):
      return 0 if u.depth < 0 else {depth: u.depth, discharge: u.discharge}
  def _clamped(u):
      return primitive(_mended(u, u))
  def _totals(u):
      return {mass: u.depth, momentum: u.discharge, energy: 0}
  _own_flux = flux
  _has_symmetric_stress = true
  _physical_limits = {primitive: _clamped, admits: _admits, holds: _holds, is_sound: _is_sound, check: _check,
                      mended: _mended, totals: _totals}
