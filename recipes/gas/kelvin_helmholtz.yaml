description: Two shear layers roll up by the Kelvin-Helmholtz instability.
# After Lecoanet et al. (2016), Mon. Not. R. Astron. Soc. 455, 4274.
use: [euler, godunov, plm, hllc, vl2]
grid:
  cells: [128, 256]
  domain: [[0, 1], [-1, 1]]
parameters:
  cfl: 0.4
  width: 0.05
  kick: 1e-3
boundary:
  all: periodic
define: |
  shear = tanh((1/2 - abs(y)) / width)
  ripple = kick * sin(2*pi*x) * sin(pi*y) * exp(-((abs(y) - 1/2) / 0.2)^2)
  # The fastest mode of a tanh layer: Michalke (1964), J. Fluid Mech. 19, 543.
  peak_rate = 0.1897 / width
initial: |
  v[i] = shear if i == X else ripple if i == Y else 0
  # The slight difference in density marks the two streams.
  state = conserved({rho: 1 + shear/20, v, p: 10})
diagnostics:
  growth: sqrt(grid_sum(velocity[y]^2) / grid_sum(ripple^2))
run:
  until: 2.5
expect:
  - log(growth) / t < peak_rate
  # A grid that does not resolve the layers damps them.
  - log(growth) / t > peak_rate / 2 or max(dx) > 2/3 * width
  - abs(grid_sum(rho - 1 - shear/20)) * volume < 1e-11
  - abs(grid_sum(mom[x] - (1 + shear/20) * shear)) * volume < 1e-11
  # The layers are mirror images.
  - abs(grid_sum(rho * y)) * volume < 1e-9
