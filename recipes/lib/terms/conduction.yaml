description: Heat conduction in an ideal gas, whose temperature is p / rho.
# Landau & Lifshitz, Fluid Mechanics, sections 49 and 50. The conductivity is thermal_diffusivity times rho c_p.
use: [finite_volume, diffusive_fluxes, ideal_heat]
needs: [energy, gamma]
parameters:
  thermal_diffusivity: 1e-3
define: |
  def _heat_flux(w, n):
      return -thermal_diffusivity * gamma / (gamma - 1) * across(w.p / w.rho, n) * diffusive_fluxes._face_density(w, n)

  # Twice the rate in an even gas, as `_face_density` may be twice a cell's.
  courant._conductive_rate = grid_geometry._diffusion_rate(4 * gamma * thermal_diffusivity)
diffusion: |
  d_dt(energy) = -sum(across(_heat_flux(cell_state, n), n) for n in range(axes))
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.125 / grid_geometry._greatest(grid_geometry._diffusion_rate(gamma * thermal_diffusivity))
