description: A circularly polarised whistler, which the Hall term makes faster than an Alfvén wave.
# It is an exact solution at any amplitude: Tóth, Ma & Gombosi (2008), J. Comput. Phys. 227, 6967.
use: [mhd, constrained_transport, plm, hlld, vl2, hall]
grid: {cells: [128], dimension: 3}
parameters: {hall_coefficient: 0.2, amplitude: 0.1}
boundary: {all: periodic}
define: |
  k = 2*pi
  frequency = hall_coefficient * k^2 / 2 + sqrt((hall_coefficient * k^2 / 2)^2 + k^2)
  wave = amplitude * [0, cos(k*x - frequency*t), -sin(k*x - frequency*t)]
initial: |
  B = [1, wave[y], wave[z]]
  state = conserved({rho: 1, v: -k / frequency * wave, p: 1, B})
diagnostics:
  l1_error: grid_mean(abs(B[y] - wave[y]) + abs(B[z] - wave[z])) / amplitude
run: {until: 0.5}
output: {format: csv, values: [magnetic_field, velocity]}
expect:
  - l1_error < 30 * dx[x]^2
