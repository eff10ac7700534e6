description: Finite volumes for conservation laws, with a Riemann problem at every face.
# Godunov (1959), Mat. Sb. 47, 271.
use: [finite_volume, fallback]
needs: [riemann_flux]
refuses: {magnetism: a magnetic field needs `constrained_transport` in place of `godunov`}
counters: {_fallback_cells: int}
diagnostics: {fallback_cells: _fallback_cells}
define: |
  def _full_flux(w, n):
      face = face_states(flow_changes._in_frame(w), n)
      return flow_changes._from_frame(equation_set._through_medium(riemann_flux(face.left, face.right, n), w@(n-1/2), w@(n+1/2), n))

  # No step advances what lies beyond a wall, so it needs no trial.
  _spoilt = fallback._spoils(start_state, -fallback._divergence([_full_flux(cell_state, n) for n in range(axes)], cell_state)) and
            all(is_periodic[n] or 0 <= index[n] < cells[n] for n in range(axes))

  # The flux through the faces that are normal to axis n.
  def face_flux(w, n):
      if not fallback._is_state(w):
          return _full_flux(w, n)
      return flow_changes._joined(fallback._corrected(_full_flux(cell_state, n), _spoilt, fallback._start_states(n), n), n)
equations: |
  d_dt(state) = -fallback._divergence([face_flux(cell_state, n) for n in range(axes)], cell_state)
  _fallback_cells += grid_sum(rarely(_spoilt))
