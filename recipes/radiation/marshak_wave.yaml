description: A hot wall drives a front of radiation into cold, opaque matter.
# Marshak (1958), Phys. Fluids 1, 24.
use: [m1, grey_medium, godunov, plm, hll, ssprk2]
grid: {cells: [200]}
parameters: {cfl: 0.6, absorption: 60, scattering: 0, heat_capacity: 20, cold: 0.01}
define: |
  # Where light diffuses and holds little of the energy, dT/dt = D d²(T^4)/dx², which has a similarity solution.
  D = light_speed * radiation_constant / (3 * (absorption + scattering) * heat_capacity)
  exact_front = 1.2312 * sqrt(2*D*t)
boundary:
  x_low: {radiation: radiation_constant, default: mirror}
  x_high: reflect
initial: |
  temperature = cold
  radiation = radiation_constant * cold^4
diagnostics:
  front: grid_sum(temperature > 0.3) * dx[x]
run: {until: 400}
output: {format: csv, values: [temperature, radiation]}
expect:
  # A front is no sharper than a photon's path.
  - abs(front - exact_front) < 1 / absorption + 2 * dx[x]
