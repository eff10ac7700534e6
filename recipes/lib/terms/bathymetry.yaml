description: A bed of any height under `saint_venant`. A lake stays at rest, and shores may flood and dry.
# Hydrostatic reconstruction: Audusse, Bouchut, Bristeau, Klein & Perthame (2004), SIAM J. Sci. Comput. 25, 2050.
use: [godunov, water_level]
needs: [depth, discharge, g]
fields:
  bed: {type: real, fixed: true}
define: |
  def finite_volume.face_states(w, n):
      return _above_sill(_at_faces(w, n))

  def fallback._start_states(n):
      return _above_sill(_in_cells(finite_volume._cell_state(start_state), n))

  # What the bed bears, between each face and the cell on either side of it.
  def _borne(face, cell):
      def half(q, above, w):
          return g / 2 * ((above.h - w.h) * (above.h + w.h) - (q.h + w.h) * (q.level - w.level))
      return {left: half(face.left, _above_sill(face).left, cell.left), right: half(face.right, _above_sill(face).right, cell.right)}

  def _push(n):
      start = _in_cells(finite_volume._cell_state(start_state), n)
      borne = _borne(start, start) if fallback._beside(godunov._spoilt, n) else _borne(_at_faces(cell_state, n), _in_cells(cell_state, n))
      borne *= grid_measures._opening(n)
      return grid_geometry._times(borne.left@(n+1/2) - borne.right@(n-1/2), grid_measures._per_volume(n))

  surface = depth + bed
equations: |
  d_dt(discharge) = [_push(n) if n < axes else 0 for n]
