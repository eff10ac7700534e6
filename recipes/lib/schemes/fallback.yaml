description: Keeps finite volumes physical, by first-order fluxes around a cell that a stage would spoil.
# Lemaster & Stone (2009), Astrophys. J. 691, 1092. A Runge-Kutta step is a weighted mean of whole steps from its start,
# one at each stage's rate, so it is enough that each is physical: Kuzmin, Quezada de Luna, Ketcheson & Grüll (2022),
# J. Sci. Comput. 91, 21. Fluxes conserve; whatever a cell still lacks after the step is added, and counted.
use: [finite_volume]
needs: [primitive, riemann_flux]
hooks: {_trusts: primitive, _own_flux: primitive, _safe_flux: riemann_flux, _joint_rate: riemann_flux}
counters:
  _mended_cells: int
  _mended_mass: real
  _mended_momentum: real
  _mended_energy: real
define: |
  _limits = finite_volume._physical_limits

  # The speed of a cell that is nearly emptied is mostly error, and would shorten every later step.
  def _trusts(trial, start):
      return _limits.holds(trial) and _limits.totals(trial).mass >= _limits.totals(start).mass / 32

  def _safe_flux(L, R, n):
      return riemann_flux(L, R, n)

  def _joint_rate(rates):
      return sum(rates)
  finite_volume._joint_rate = _joint_rate

  # The fallback is for the state itself. A recipe may also ask for the flux of another gas.
  def _is_state(w):
      return is_same(w, cell_state) or is_same(w, primitive(state))

  # Whether a whole step at these rates would spoil the cell. A predictor's half step is only an estimate.
  def _spoils(start, rates):
      return false if predictor else not _trusts(plus(start, dt * rates), start)

  # The flux of an even gas. A Riemann solver gives it too, but for more work.
  def _own_flux(w, k):
      return riemann_flux(w, w, k)

  def _flux_in_cells(w, k):
      return _own_flux(w if k < dimension else finite_volume._in_space(w), k)

  def _divergence(at_faces, w):
      return grid_geometry._divergence(w, at_faces, _flux_in_cells, finite_volume._has_symmetric_stress)

  def _start_states(n):
      w = finite_volume._in_frame(finite_volume._cell_state(start_state))
      return {left: w@(n-1/2), right: w@(n+1/2)}

  def _beside(spoilt, n):
      return rarely(spoilt@(n-1/2) or spoilt@(n+1/2))

  def _corrected(flux, spoilt, start, n):
      safe = finite_volume._through_medium(_safe_flux(start.left, start.right, n), start.left, start.right, n)
      return finite_volume._from_frame(safe) if _beside(spoilt, n) else flux
step: |
  broken = rarely(not _limits.holds(state))
  mended = _limits.mended(state, start_state)
  added = _limits.totals(mended) - _limits.totals(state)
  _mended_cells += grid_sum(broken)
  _mended_mass += grid_geometry._total(added.mass, broken)
  _mended_momentum += grid_geometry._total(sum(abs(added.momentum)), broken)
  _mended_energy += grid_geometry._total(added.energy, broken)
  if broken:
      state = finite_volume._with_passengers(mended)
diagnostics:
  mended_cells: _mended_cells
  mended_mass: _mended_mass
  mended_momentum: _mended_momentum
  mended_energy: _mended_energy
