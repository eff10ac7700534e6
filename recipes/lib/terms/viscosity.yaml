description: The viscous stress of a Newtonian gas, and the heat that it makes.
# Landau & Lifshitz, Fluid Mechanics, sections 15 and 49.
use: [finite_volume]
needs: [rho, mom, energy]
parameters:
  kinematic_viscosity: 1e-3
define: |
  def _at_face(q, n):
      return (q@(n-1/2) + q@(n+1/2)) / 2

  # The change of v along k, by differences that reach so many cells each way. Each component is taken over its lever arm,
  # so that a gas that turns rigidly feels nothing.
  def _gradient(v, k, reach):
      def difference(f):
          return f@(k+reach) - f@(k-reach)
      if k >= axes:
          return [0 for m in range(3)]
      arm = [grid_geometry._lever(m, k) for m in range(3)]
      per_length = 1 / (grid_geometry._scale(k) * difference(position[k]))
      return [difference(v[m] * (1 / arm[m])) * (arm[m] * per_length) for m in range(3)]

  # What the grid's own spreading adds to the stretching along k.
  def _stretching(v, k):
      return sum(v[m] * grid_geometry._curvature(m, k) for m in range(3) if m != k)

  def _rows_in_cells(v):
      rows = [_gradient(v, k, 1) for k in range(3)]
      for k in range(3):
          rows[k, k] += _stretching(v, k)
      return rows

  def _rows_at_faces(v, n):
      if grid_geometry._is_plain:
          return [across(v, n) if k == n else _at_face(v@(k+1) - v@(k-1), n) / (2*dx[k]) for k]
      v = grid_geometry._in_three(v)
      rows = [_gradient(v, n, 1/2) if k == n else _at_face(_rows_in_cells(v)[k], n) for k in range(3)]
      rows[n, n] += _at_face(_stretching(v, n), n)
      return rows

  def _stress(dv, n, count):
      return [dv[n, k] + dv[k, n] - 2/3 * kronecker[n, k] * dv[j, j] for k in range(count)] * kinematic_viscosity

  # A wall that reflects lets the gas slip. The lever arms would give its mirror image a stress.
  def _slips(v, n, k):
      is_image = v[n]@(n-1/2) == -v[n]@(n+1/2) and v[k]@(n-1/2) == v[k]@(n+1/2)
      return is_image and (index[n] == 0 or index[n] == cells[n])

  def _flux(w, n):
      dv = _rows_at_faces(w.v, n)
      stress = _stress(dv, n, dimension) * finite_volume._face_density(w, n)
      if grid_geometry._is_curved and not is_periodic[n]:
          stress = [0 if k != n and _slips(w.v, n, k) else stress[k] for k]
      return {mom: stress, energy: stress[k] * _at_face(w.v, n)[k]}

  def _flux_in_cells(w, k):
      return {mom: _stress(_rows_in_cells(grid_geometry._in_three(w.v)), k, 3) * w.rho}

  # Twice the rate in an even gas, as `_face_density` may be twice a cell's.
  finite_volume._viscous_rate = grid_geometry._diffusion_rate(16/3 * kinematic_viscosity)
diffusion: |
  d_dt(state) = grid_geometry._divergence(cell_state, [_flux(cell_state, n) for n in range(axes)], _flux_in_cells, true)
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.1 / grid_geometry._greatest(grid_geometry._diffusion_rate(kinematic_viscosity))
