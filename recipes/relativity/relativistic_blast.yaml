description: Hot, dense gas drives a thin shell into cold gas, at 0.83 of the speed of light.
# Problem 1 of Martí & Müller (2003), Living Rev. Relativ. 6, 7, with the figures of its exact solution.
use: [srhd, godunov, plm, hll, vl2]
grid: {cells: [800]}
parameters: {gamma: 5/3, cfl: 0.4}
boundary: {all: outflow}
define: |
  left = {rho: 10, v: [0 for i], p: 40/3}
  right = {rho: 1, v: [0 for i], p: 1e-6}
  # Between the fan and the contact.
  plateau = 0.25 < (x - 1/2) / t < 0.6
initial: |
  state = conserved(left if x < 1/2 else right)
diagnostics:
  plateau_pressure: grid_sum(pressure * plateau) / grid_sum(plateau)
  plateau_velocity: grid_sum(velocity[x] * plateau) / grid_sum(plateau)
  shock: grid_max(x if velocity[x] > 0.36 else 0) + dx[x]/2
run: {until: 0.4}
output: {format: csv, values: [rest_density, velocity, pressure]}
expect:
  - abs(plateau_pressure - 1.448) < 0.002 + 4 * dx[x]
  - abs(plateau_velocity - 0.714) < 0.001 + dx[x]
  - abs(shock - (1/2 + 0.828*t)) < 0.001 + 2 * dx[x]
  - abs(grid_sum(mom[x]) * volume - (left.p - right.p) * t) < 1e-9
