description: Finite volumes for conservation laws, with a Riemann problem at every face.
# Godunov (1959), Mat. Sb. 47, 271.
use: [finite_volume, fallback]
needs: [riemann_flux]
counters: {_fallback_cells: int}
diagnostics: {fallback_cells: _fallback_cells}
define: |
  def _full_flux(w, n):
      w = finite_volume._in_frame(w)
      face = face_states(w, n)
      return finite_volume._from_frame(finite_volume._through_medium(riemann_flux(face.left, face.right, n), w@(n-1/2), w@(n+1/2), n))

  def _rates(through):
      def at_faces(n):
          return through(cell_state, n)
      return -fallback._divergence(at_faces, cell_state)

  _spoilt = fallback._spoils(start_state, _rates(_full_flux))

  # The flux through the faces that are normal to axis n.
  def face_flux(w, n):
      if not fallback._is_state(w):
          return _full_flux(w, n)
      return finite_volume._joined(fallback._corrected(_full_flux(cell_state, n), _spoilt, fallback._start_states(n), n), n)
equations: |
  d_dt(state) = _rates(face_flux)
  _fallback_cells += grid_sum(rarely(_spoilt))
