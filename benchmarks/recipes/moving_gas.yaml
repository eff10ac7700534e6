description: A smooth flow in a periodic box, in which no gas is at rest and no two neighbours are equal.
use: [euler, godunov, plm, hllc, vl2]
grid:
  cells: [128, 128, 128]
boundary: {all: periodic}
define: |
  wave = sin(2*pi * position + [1, 2, 3])
  swirl = cos(2*pi * sum(position))
initial: |
  state = conserved({rho: 1 + 0.1 * sum(wave), p: 1 + 0.2 * swirl + 0.1 * wave[0],
                     v: [0.3 * wave[(i + 1) % 3] + 0.1 * swirl + 0.05 for i in range(3)]})
diagnostics:
  mass: grid_sum(rho) * volume
  peak_density: grid_max(rho)
run: {steps: 20}
