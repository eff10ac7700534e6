description: A smooth, hot, magnetised flow at up to 0.8 of the speed of light, in which no two neighbours are equal.
use: [srmhd, constrained_transport, plm, hll, vl2]
grid:
  cells: [128, 128, 128]
boundary: {all: periodic}
define: |
  wave = sin(2*pi * position + [1, 2, 3])
initial: |
  B = [0.5 + wave[(i + 2) % 3] / 2 for i in range(3)]
  state = conserved({rho: 1 + 0.1 * sum(wave), p: 1 + 0.2 * wave[0], v: [0.4 * wave[(i + 1) % 3] + 0.05 for i in range(3)], B})
diagnostics:
  mass: grid_sum(rho) * volume
  peak_density: grid_max(rho)
run: {steps: 10}
