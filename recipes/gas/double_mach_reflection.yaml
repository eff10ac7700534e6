description: A Mach 10 shock meets a wedge of 30 degrees, whose face is the floor.
# Woodward & Colella (1984), J. Comput. Phys. 54, 115.
use: [euler, godunov, plm, lhllc, vl2]
grid:
  cells: [480, 120]
  domain: [[0, 4], [0, 1]]
parameters: {gamma: 1.4, cfl: 0.4}
define: |
  ahead = conserved({rho: 1.4, v: [0, 0], p: 1})
  behind = conserved({rho: 8, v: 8.25 * [cos(pi/6), -sin(pi/6)], p: 116.5})
  def shock_position(y):
      return 1/6 + (y + 20*t) / sqrt(3)
  incident = behind if x < shock_position(y) else ahead

  def front(where):
      return grid_max(x if where and rho > 4 else 0) + dx[x]/2
boundary:
  x_low: behind
  x_high: outflow
  y_low: behind if x < 1/6 else reflect
  y_high: incident
initial: |
  state = incident
diagnostics:
  incident_shock: front(abs(y - 0.8) <= dx[y])
  mach_stem: front(y < dx[y])
run: {until: 0.2}
output: {format: vtkhdf, values: [rho, pressure], interval: 0.02}
expect:
  - abs(incident_shock - shock_position(0.8)) < 2 * max(dx)
  # A Mach stem outruns the foot of the incident shock, and the gas ahead of it has heard nothing.
  - mach_stem > shock_position(0) + t
  - grid_all(abs(rho - 1.4) < 1e-6 or x < max(mach_stem, shock_position(1)) + 6 * dx[x])
