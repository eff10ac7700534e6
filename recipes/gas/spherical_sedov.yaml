description: A point explosion in cold gas, on a spherical grid.
# Sedov (1959), Similarity and Dimensional Methods in Mechanics. Constants: Kamm & Timmes (2007), LA-UR-07-2849.
use: [euler, godunov, plm, lhllc, vl2, spherical]
grid:
  cells: [512]
parameters: {gamma: 1.4}
boundary: {x_low: axis, x_high: reflect}
define: |
  core = exp(-(x / (3 * dx[x]))^2)
  cold = 1e-6
  exact_radius = (t^2 / 0.8511)^(1/5)
initial: |
  rho = 1
  energy = cold + core / grid_integral(core)
diagnostics:
  shock_radius: grid_max(x if rho > 2 else 0)
run: {until: 0.5}
output: {format: csv, values: [rho, velocity, pressure]}
expect:
  - abs(shock_radius - exact_radius) < 3 * dx[x]
  - abs(grid_integral(rho) - 4*pi/3) < 1e-11
  - abs(grid_integral(energy - cold) - 1) < 1e-11
