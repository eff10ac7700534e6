description: A relativistic magnetised shock tube, the first of Balsara's.
# Balsara (2001), Astrophys. J. Suppl. 132, 83.
use: [srmhd, constrained_transport, plm, hll, vl2]
grid: {cells: [1600], dimension: 3}
parameters: {gamma: 2, cfl: 0.4}
boundary: {all: outflow}
define: |
  left = {rho: 1, v: [0, 0, 0], p: 1, B: [0.5, 1, 0]}
  right = {rho: 0.125, v: [0, 0, 0], p: 0.1, B: [0.5, -1, 0]}

  def plateau(low, high):
      is_on = low < (x - 1/2) / t < high
      return grid_sum([rest_density, velocity[x], B[y]] if is_on else 0) / grid_sum(is_on)
initial: |
  state = conserved(left if x < 1/2 else right)
run: {until: 0.4}
output: {format: csv, values: [rest_density, pressure, velocity, magnetic_field]}
expect:
  # Behind the two fast fans, in the exact solution of Giacomazzo & Rezzolla (2006), J. Fluid Mech. 562, 223.
  - max(abs(plateau(-0.3, -0.15) - [0.6257, 0.3742, 0.6594])) < 0.001 + 4 * dx[x]
  - max(abs(plateau(0.6, 0.8) - [0.1223, -0.0208, -0.9769])) < 0.001 + 4 * dx[x]
