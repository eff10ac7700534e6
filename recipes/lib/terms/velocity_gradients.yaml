description: The gradient of a velocity on any grid, in cells and at faces.
# Landau & Lifshitz, Fluid Mechanics, section 15.
use: [finite_volume, diffusive_fluxes]
define: |
  # The change of v along k, by differences that reach so many cells each way. Each component is taken over its lever arm,
  # so that a gas that turns rigidly feels nothing.
  def _gradient(v, k, reach):
      def difference(f):
          return f@(k+reach) - f@(k-reach)
      if k >= axes:
          return [0 for m in range(3)]
      arm = [grid_measures._lever(m, k) for m in range(3)]
      per_length = 1 / (grid_measures._scale(k) * difference(position[k]))
      return [difference(v[m] * (1 / arm[m])) * (arm[m] * per_length) for m in range(3)]

  # What the grid's own spreading adds to the stretching along k.
  def _stretching(v, k):
      return sum(v[m] * grid_measures._curvature(m, k) for m in range(3) if m != k)

  def _rows_in_cells(v):
      rows = [_gradient(v, k, 1) for k in range(3)]
      for k in range(3):
          rows[k, k] += _stretching(v, k)
      return rows

  def _rows_at_faces(v, n):
      if grid_measures._is_plain:
          return [across(v, n) if k == n else _at_face(v@(k+1) - v@(k-1), n) / (2*dx[k]) for k]
      v = grid_geometry._in_three(v)
      rows = [_gradient(v, n, 1/2) if k == n else _at_face(_rows_in_cells(v)[k], n) for k in range(3)]
      rows[n, n] += _at_face(_stretching(v, n), n)
      return rows
