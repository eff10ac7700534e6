description: Keeps finite volumes physical, by first-order fluxes around a cell that a stage would spoil.
# Lemaster & Stone (2009), Astrophys. J. 691, 1092. A Runge-Kutta step is a weighted mean of whole steps from its start,
# one at each stage's rate, so it is enough that each is physical: Kuzmin, Quezada de Luna, Ketcheson & Grüll (2022),
# J. Sci. Comput. 91, 21.
use: [finite_volume, grid_divergence, mending]
needs: [primitive, riemann_flux]
hooks: {_trusts: primitive, _own_flux: primitive, _safe_flux: riemann_flux, _joint_rate: riemann_flux}
define: |
  # The speed of a cell that is nearly emptied is mostly error, and would shorten every later step.
  def _trusts(trial, start):
      return _limits.holds(trial) and _limits.totals(trial).mass >= _limits.totals(start).mass / 32

  def _safe_flux(L, R, n):
      return riemann_flux(L, R, n)

  def _joint_rate(rates):
      return sum(rates)
  courant._joint_rate = _joint_rate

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
      return _own_flux(w if k < dimension else equation_set._in_space(w), k)

  def _divergence(at_faces, w):
      return grid_divergence._divergence(w, at_faces, _flux_in_cells, equation_set._has_symmetric_stress)

  def _start_states(n):
      w = flow_changes._in_frame(finite_volume._cell_state(start_state))
      return {left: w@(n-1/2), right: w@(n+1/2)}

  def _beside(spoilt, n):
      return rarely(spoilt@(n-1/2) or spoilt@(n+1/2))

  def _corrected(flux, spoilt, start, n):
      safe = equation_set._through_medium(_safe_flux(start.left, start.right, n), start.left, start.right, n)
      return flow_changes._from_frame(safe) if _beside(spoilt, n) else flux
