description: A magnetised shock tube, with a compound wave.
# Brio & Wu (1988), J. Comput. Phys. 75, 400.
use: [mhd, constrained_transport, plm, hlld, vl2]
grid: {cells: [800], dimension: 3}
parameters: {gamma: 2, cfl: 0.4}
boundary: {all: outflow}
define: |
  left = {rho: 1, v: [0, 0, 0], p: 1, B: [0.75, 1, 0]}
  right = {rho: 0.125, v: [0, 0, 0], p: 0.1, B: [0.75, -1, 0]}
  start = conserved(left if x < 1/2 else right)
initial: |
  state = start
diagnostics:
  first_change: grid_min(x if abs(rho - left.rho) > 0.01 else 1)
run: {until: 0.1}
output: {format: csv, values: [rho, pressure, velocity, magnetic_field]}
expect:
  # No wave has reached the ends, so their stresses are the only force.
  - max(abs(grid_sum(mom) * volume - (flux(left, X).mom - flux(right, X).mom) * t)) < 1e-6
  - abs(grid_sum(energy - start.energy)) * volume < 1e-6
  # The leftmost wave is a fan, whose head moves at the fast speed.
  - abs(first_change - (1/2 - signal_speed(left, X) * t)) < 0.003 + 2 * dx[x]
