description: A point explosion in cold gas, on one to three axes. The grid holds the corner where all are positive.
# Sedov (1959), Similarity and Dimensional Methods in Mechanics. Constants: Kamm & Timmes (2007), LA-UR-07-2849.
use: [euler, godunov, plm, lhllc, vl2]
grid:
  cells: [192, 192]
parameters: {gamma: 1.4, explosion: 0.3}
boundary: {all: reflect}
define: |
  r = sqrt(position[i]*position[i])
  core = exp(-(r / (1.5 * dx[x]))^2)
  cold = 1e-6
  # For gamma = 1.4. Kamm and Timmes give half the first, for one side of the plane.
  alpha = [1.0775, 0.9841, 0.8511][axes - 1]
  exact_radius = (explosion * t^2 / alpha)^(1 / (axes + 2))
  unit_ball = [1, pi/4, pi/6][axes - 1]
initial: |
  rho = 1
  energy = cold + explosion / 2^axes * core / (grid_sum(core) * volume)
diagnostics:
  # Of the ball in which the pressure is well above the cold gas's.
  shock_radius: (grid_sum(pressure > grid_max(pressure) / 4) * volume / unit_ball)^(1 / axes)
  total_energy: (grid_sum(energy) * volume - cold) * 2^axes
run: {until: 1}
output: {format: vtkhdf, values: [rho, pressure], interval: 0.1}
expect:
  - abs(shock_radius - exact_radius) < 2 * dx[x]
  - abs(total_energy - explosion) < 1e-11
  - grid_max(rho) < (gamma + 1) / (gamma - 1)
