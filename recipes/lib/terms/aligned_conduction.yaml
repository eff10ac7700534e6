description: Heat conduction along the magnetic field of an ideal gas, whose temperature is p / rho.
# Slopes across a face are limited, so heat never flows from cold to hot: Sharma & Hammett (2007), J. Comput. Phys. 227, 123.
# The conductivity is aligned_diffusivity times rho c_p.
use: [ideal_heat, finite_volume, diffusive_fluxes, magnetic_faces, slope_limiting]
needs: [B, energy, gamma]
parameters:
  aligned_diffusivity: 1e-3
define: |
  def _monotonised(a, b):
      return _nearer_zero(2 * _nearer_zero(a, b), (a + b) / 2)

  def _heat_flux(w, n):
      T = w.p / w.rho
      def sideways(k):
          slope = _monotonised(across(T, k)@(k-1/2), across(T, k)@(k+1/2))
          return _monotonised(slope@(n-1/2), slope@(n+1/2))
      field = [B[n] if k == n else _at_face(w.B[k], n) for k]
      along = field / max(sqrt(sum(field^2)), sqrt(least_real))
      slope = sum(along[k] * (across(T, n) if k == n else sideways(k)) for k in range(axes))
      return 0 if _conducts(w, n) else -aligned_diffusivity * gamma / (gamma - 1) * along[n] * slope * _face_density(w, n)

  # Twice the rate in an even gas, as `_face_density` may be twice a cell's.
  courant._aligned_rate = grid_geometry._diffusion_rate(4 * gamma * aligned_diffusivity)
diffusion: |
  d_dt(energy) = -sum(across(_heat_flux(cell_state, n), n) for n in range(axes))
# A quarter of what is stable alone, since the flow's own limit applies as well.
diffusion_time_step: 0.125 / grid_geometry._greatest(grid_geometry._diffusion_rate(gamma * aligned_diffusivity))
