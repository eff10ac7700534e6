description: The viscous stress of a Newtonian gas, and the heat that it makes.
# Landau & Lifshitz, Fluid Mechanics, sections 15 and 49.
use: [finite_volume, grid_divergence, diffusive_fluxes, velocity_gradients]
needs: [rho, mom]
refuses:
  relativistic_limits: this stress is Newtonian, so use a gas such as `euler` or `mhd`
parameters:
  kinematic_viscosity: 1e-3
define: |
  def _stress(dv, n, count):
      return [dv[n, k] + dv[k, n] - 2/3 * kronecker[n, k] * dv[j, j] for k in range(count)] * kinematic_viscosity

  # A wall that reflects lets the gas slip. The lever arms would give its mirror image a stress.
  def _slips(v, n, k):
      is_image = v[n]@(n-1/2) == -v[n]@(n+1/2) and v[k]@(n-1/2) == v[k]@(n+1/2)
      return is_image and (index[n] == 0 or index[n] == cells[n])

  def _flux(w, n):
      dv = _rows_at_faces(w.v, n)
      stress = _stress(dv, n, dimension) * diffusive_fluxes._face_density(w, n)
      if grid_measures._is_curved and not is_periodic[n]:
          stress = [0 if k != n and _slips(w.v, n, k) else stress[k] for k]
      return {mom: stress, energy: stress[k] * _at_face(w.v, n)[k]} if equation_set._has_energy else {mom: stress}

  def _flux_in_cells(w, k):
      return {mom: _stress(_rows_in_cells(grid_geometry._in_three(w.v)), k, 3) * w.rho}

  # Twice the rate in an even gas, as `_face_density` may be twice a cell's.
  courant._viscous_rate = grid_geometry._diffusion_rate(16/3 * kinematic_viscosity)
diffusion: |
  d_dt(state) = grid_divergence._divergence(cell_state, [_flux(cell_state, n) for n in range(axes)], _flux_in_cells, true)
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.1 / grid_geometry._greatest(grid_geometry._diffusion_rate(kinematic_viscosity))
