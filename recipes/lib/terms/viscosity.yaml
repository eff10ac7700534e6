description: The viscous stress of a Newtonian gas, and the heat that it makes.
# Landau & Lifshitz, Fluid Mechanics, sections 15 and 49.
use: [finite_volume]
needs: [rho, mom, energy]
parameters:
  kinematic_viscosity: 1e-3
define: |
  def _at_face(q, n):
      return (q@(n-1/2) + q@(n+1/2)) / 2

  def _flux(w, n):
      dv = [across(w.v, n) if k == n else _at_face(w.v@(k+1) - w.v@(k-1), n) / (2*dx[k]) for k]
      stress = [dv[n, k] + dv[k, n] - 2/3 * kronecker[n, k] * dv[j, j] for k] * kinematic_viscosity * finite_volume._face_density(w, n)
      return {mom: stress, energy: stress[k] * _at_face(w.v, n)[k]}

  # Twice the rate in an even gas, as `_face_density` may be twice a cell's.
  finite_volume._viscous_rate = 16/3 * kinematic_viscosity * sum(1 / dx[n]^2 for n in range(axes))
equations: |
  d_dt(state) = sum(across(_flux(cell_state, n), n) for n in range(axes))
# A quarter of what is stable alone, since the flow's own limit applies as well.
time_step: 0.1 / (kinematic_viscosity * sum(1 / dx[n]^2 for n in range(axes)))
