description: A circularly polarised Alfvén wave, which is exact at any amplitude, crosses the grid obliquely.
# Tóth (2000), J. Comput. Phys. 161, 605. Set-up: Gardiner & Stone (2005), J. Comput. Phys. 205, 509.
use: [mhd, constrained_transport, plm, hlld, vl2, staggered_differences, algebra]
grid:
  cells: [128, 64]
  domain: [[0, sqrt(5)], [0, sqrt(5)/2]]
  dimension: 3
parameters: {cfl: 0.4, amplitude: 0.1}
boundary: {all: periodic}
define: |
  along = [1, 2, 0] / sqrt(5)
  phase = 2*pi * (dot(along, position) - t)
  wave = amplitude * (sin(phase) * cross([0, 0, 1], along) + cos(phase) * [0, 0, 1])
initial: |
  # The wave is 2 pi times its own vector potential. Taking the curl on the grid leaves no divergence.
  B = along + curl(wave) / (2*pi)
  state = conserved({rho: 1, v: -wave, p: 0.1, B})
diagnostics:
  l1_error: norm(grid_sum(abs(velocity + wave))) / product(cells)
  largest_div_B: grid_max(abs(div_B)) * dx[x]
run: {until: 1}
output: {format: vtkhdf, values: [magnetic_field, velocity], interval: 0.1}
expect:
  # Second order, in the phase that a cell spans.
  - l1_error < amplitude * (2*pi * max(dx[x], dx[y]))^2
  - largest_div_B < 1e-13
