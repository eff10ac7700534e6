description: A weak loop of magnetic field drifts twice across a periodic box.
# Gardiner & Stone (2005), J. Comput. Phys. 205, 509, and (2008), J. Comput. Phys. 227, 4123.
use: [mhd, constrained_transport, plm, hlld, vl2, staggered_differences]
grid:
  cells: [256, 128]
  domain: [[-1, 1], [-0.5, 0.5]]
  dimension: 3
parameters: {cfl: 0.4, strength: 1e-3, radius: 0.3}
boundary: {all: periodic}
define: |
  loop_pressure = magnetic_pressure(state)
initial: |
  B = curl([0, 0, strength * max(radius - sqrt(x^2 + y^2), 0)])
  state = conserved({rho: 1, v: [2, 1, 1], p: 1, B})
diagnostics:
  energy_kept: grid_sum(loop_pressure) * volume / (strength^2 / 2 * pi * radius^2)
run: {until: 2}
output: {format: vtkhdf, values: [loop_pressure], interval: 0.1}
expect:
  # The flow along z would make a field along z out of any divergence.
  - grid_max(abs(B[z])) < 1e-10 * strength
  - grid_max(abs(div_B)) * dx[x] < 1e-13 * strength
  # Only the loop's edge and middle blur, over a few cells, and it comes back to where it was.
  - 1 - 6 * dx[x] / radius < energy_kept < 1
  - max(abs(grid_sum(loop_pressure * position))) / grid_sum(loop_pressure) < dx[x]
