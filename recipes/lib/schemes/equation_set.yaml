description: What finite volumes ask of an equation set, with the answers for one that does not say.
use: [grid_geometry]
needs: [primitive, signal_speed]
hooks: {_physical_limits: primitive, _for_reconstruction: primitive, _from_reconstruction: primitive, _in_space: primitive,
        _through_medium: primitive, _has_symmetric_stress: primitive, _is_galilean: primitive, _has_energy: primitive}
define: |
  # What an equation set counts as physical: `gas_limits` says what each member is for.
  # Of a set that does not say, all that can be asked is that its waves have a speed.
  def _has_waves(w):
      return isfinite(signal_speed(w, 0))
  def _is_physical(u):
      return _has_waves(primitive(u))
  def _is_sound(w, u):
      return true
  def _check(w, u):
      assert _has_waves(w), "the state has no wave speed: check `initial`, and whatever else changes the fields"
      return true
  def _unchanged(u, start):
      return {}
  def _no_totals(u):
      return {mass: 0, momentum: [0], energy: 0}
  _physical_limits = {primitive, admits: _has_waves, holds: _is_physical, is_sound: _is_sound, check: _check,
                      mended: _unchanged, totals: _no_totals}

  def _for_reconstruction(w):
      return w
  def _from_reconstruction(q):
      return q

  _has_symmetric_stress = false
  _is_galilean = true
  _has_energy = true

  # The members of u that every gas has, whatever else it carries.
  def _gas_of(u):
      return {rho: u.rho, mom: u.mom, energy: u.energy} if _has_energy else {rho: u.rho, mom: u.mom}

  # With three components in its vectors, for the stress along directions that they lack.
  def _in_space(w):
      w.v = grid_geometry._in_three(w.v)
      return w

  # What is left of a Riemann solver's flux between the cells L and R, where something hinders the waves.
  def _through_medium(flux, L, R, n):
      return flux
