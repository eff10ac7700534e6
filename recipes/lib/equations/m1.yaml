description: Radiative transfer by two moments, with the M1 closure.
# Levermore (1984), J. Quant. Spectrosc. Radiat. Transfer 31, 149.
# Wave speeds: Skinner & Ostriker (2013), Astrophys. J. Suppl. 206, 21.
# u = {radiation, radiation_flux} holds the energy density and its flux. w = {E, v}, where v is their ratio.
parameters:
  light_speed: 1
fields:
  radiation: real
  radiation_flux: vector
define: |
  def primitive(u):
      carried = u.radiation_flux / light_speed
      return {E: u.radiation, v: carried / max(u.radiation, max(abs(carried)), least_real) * light_speed}

  # The flux as a share of what the energy can carry: 0 for diffuse light, and 1 for a beam.
  def _reduced_flux(w):
      return w.v / max(light_speed, sqrt(w.v[i]*w.v[i]))

  def _root(w):
      return sqrt(4 - 3 * sum(_reduced_flux(w)^2))

  def conserved(w):
      return {radiation: w.E, radiation_flux: light_speed * w.E * _reduced_flux(w)}

  # A row of the pressure tensor, over E.
  def _eddington(w, n):
      f = _reduced_flux(w)
      row = 3 * f[n] / (_root(w) + 2) * f
      row[n] += (_root(w) - 1) / 3
      return row

  def flux(w, n):
      return {radiation: conserved(w).radiation_flux[n], radiation_flux: light_speed^2 * w.E * _eddington(w, n)}

  # All waves of a beam move with it. A little spread keeps a Riemann solver's fan open.
  def signal_speed(w, n):
      f = _reduced_flux(w)[n]
      s = _root(w)
      return light_speed * (abs(f) * (s - 1) + sqrt(max((s - 1) * (2/3*s - 2*f^2 / (s + 2)), 1e-4))) / s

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
