description: What `isothermal` and `isothermal_mhd` share.
# `gas_limits` says what each of the limits is for.
use: [gas_limits]
needs: [isothermal_speed]
define: |
  def _sound_speed(w):
      return averaged(isothermal_speed, w.rho)

  def _pressure(w):
      return w.rho * _sound_speed(w)^2

  def _admits(w):
      return w.rho > 0

  def _holds(u):
      return u.rho > 0 and isfinite(sum(u.mom))

  def _is_sound(w, u):
      return w.rho > 0

  def _check(w, u):
      assert w.rho > 0, "the density is {}, but must be positive: check `initial` and your own terms, or use `floors`", w.rho
      assert _sound_speed(w) > 0, "isothermal_speed is {}, but must be positive", _sound_speed(w)
      return true

  def _mended(u, start):
      return {rho: u.rho, mom: u.mom} if u.rho > 0 else {rho: max(_kept * start.rho, least_real), mom: _kept * start.mom}

  def _totals(u):
      return {mass: u.rho, momentum: u.mom, energy: 0}

  def _limits(primitive):
      return {primitive, admits: _admits, holds: _holds, is_sound: _is_sound, check: _check, mended: _mended, totals: _totals}
