description: Radiative transfer by two moments, with the M1 closure.
# Levermore (1984), J. Quant. Spectrosc. Radiat. Transfer 31, 149.
# u = {radiation, radiation_flux} holds the energy density and its flux. w = {E, v}, where v is their ratio.
use: [m1_closure]
refuses:
  euler: &coupled light in a moving gas is the term `radiation_hydrodynamics`, in place of `m1` and `grey_medium`
  mhd: *coupled
  radiation_hydrodynamics: that term has its own light and needs a gas, so put `euler` or `mhd` in place of `m1`
parameters:
  light_speed: 1
fields:
  radiation: real
  radiation_flux: vector
define: |
  primitive = _primitive
  conserved = _conserved
  flux = _flux
  signal_speed = _signal_speed

  # For `finite_volume`: see `gas_limits`. Darkness is allowed.
  def _admits(w):
      return w.E >= 0
  def _holds(u):
      return u.radiation >= 0 and isfinite(sum(u.radiation_flux))
  def _is_sound(w, u):
      return _admits(w)
  def _check(w, u):
      assert _admits(w), "the radiation's energy is {}, but may not be negative: check `initial` and any `step`", w.E
      return true
  def _mended(u, start):
      return 0 if u.radiation < 0 else {radiation: u.radiation, radiation_flux: u.radiation_flux}
  def _clamped(u):
      return primitive(_mended(u, u))
  def _totals(u):
      return {mass: 0, momentum: [0], energy: u.radiation}
  _own_flux = flux
  _has_symmetric_stress = true
  _physical_limits = {primitive: _clamped, admits: _admits, holds: _holds, is_sound: _is_sound, check: _check,
                      mended: _mended, totals: _totals}

  # `grey_medium` replaces this.
  def _through_medium(flux, L, R, n):
      return flux
