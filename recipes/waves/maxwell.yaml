description: Light rings in a box with conducting walls, on Yee's grid. It moves at 1.
# Yee (1966), IEEE Trans. Antennas Propag. 14, 302. The modes: Jackson, Classical Electrodynamics.
use: [staggered_differences, verlet, algebra]
grid:
  cells: [64, 64, 64]
parameters:
  half_waves: [3, 2, 1]
fields:
  E: {type: vector, at: edge}
  H: {type: vector, at: face}
boundary:
  all: {E: antireflect, H: reflect}
define: |
  coordinates = {E}
  momenta = {H}
  k = pi * half_waves
  polarisation = cross(k, [1, 1, 1]) / norm(cross(k, [1, 1, 1]))
  mode[n] = polarisation[n] * product((cos if m == n else sin)(k[m] * position[m]) for m)
  energy_density = sum(averaged(E, x)^2 + averaged(H, x)^2) / 2
initial: |
  E = mode
equations: |
  d_dt(E) = curl(H)
  d_dt(H) = -curl(E)
time_step: 0.5 * min(dx)
diagnostics:
  error: max(grid_max(abs(E - mode * cos(norm(k) * t))))
run: {until: 2}
output: {format: vtkhdf, values: [energy_density, E, H], interval: 0.1}
expect:
  # The grid slows a wave by a share of at most (k dx)^2/24.
  - error < norm(k) * t * (max(k * dx))^2 / 24
  - grid_max(abs(div(H))) * dx[x] < 1e-13
