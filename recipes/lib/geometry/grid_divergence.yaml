description: The divergence of the fluxes of a record of fields, whose vectors turn with the grid.
# Angular momentum: Mignone et al. (2007), Astrophys. J. Suppl. 170, 228.
use: [grid_geometry, grid_measures]
define: |
  # `at_faces[n]` is the flux along an axis, and `at_cells(w, k)` that along any of the three directions.
  # A vector's flux is weighted by its lever arm, which keeps angular momentum.
  def _divergence(w, at_faces, at_cells, is_symmetric):
      if not _is_curved:
          return sum(_outflow(at_faces[n], n) for n in range(axes))
      def along(n):
          def of_vector(f):
              arm = [abs(_lever(m, n)) for m in range(dimension)]
              return [_times(_change(f[m] * (_opening(n) * arm[m]), n), _per_volume(n) * (1 / arm[m])) for m in range(dimension)]
          def of_scalar(f):
              return _outflow(f, n)
          return map_vectors(at_faces[n], of_vector, of_scalar)
      total = sum(along(n) for n in range(axes))
      for k in range(3):
          def push(f):
              pushed = [_times(-f[k], _spread(m, k)) if m != k and m < axes else 0 for m in range(dimension)]
              if not is_symmetric and k < dimension:
                  for m in range(dimension):
                      if m != k:
                          pushed[k] += _times(f[m], _curvature(m, k))
                          pushed[m] -= _times(f[m], _curvature(k, m))
              return pushed
          if k < dimension or not all(is_same(_spread(m, k), 0) for m in range(axes)):
              total = plus(total, map_vectors(at_cells(w, k), push))
      return total
