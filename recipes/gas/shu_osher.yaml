description: A Mach 3 shock runs into ripples of density, and leaves short waves behind.
# Shu & Osher (1989), J. Comput. Phys. 83, 32.
use: [euler, godunov, weno5, hllc, ssprk3]
grid:
  cells: [400]
  domain: [[-5, 5]]
parameters: {gamma: 1.4, cfl: 0.6}
define: |
  inflow = {rho: 27/7, v: [4*sqrt(35)/9], p: 31/3}
  start = conserved(inflow if x < -4 else {rho: 1 + 0.2*sin(5*x), v: [0], p: 1})
boundary:
  x_low: conserved(inflow)
  x_high: outflow
initial: |
  state = start
diagnostics:
  shock: grid_max(x if pressure > 5 else -5) + dx[x]/2
run: {until: 1.8}
output: {format: csv, values: [rho, pressure]}
expect:
  # Through even gas it would move at three times the speed of sound.
  - abs(shock - (-4 + 3*sqrt(gamma)*t)) < 0.03 + dx[x]
  # The inflow is supersonic, so it alone says how much mass enters.
  - abs(grid_sum(rho - start.rho) * volume - flux(inflow, X).rho * t) < 1e-4
