description: Heavy gas lies on light gas, and falls through it in a spike.
# Liska & Wendroff (2003), SIAM J. Sci. Comput. 25, 995.
use: [euler, godunov, plm, hllc, vl2, gravity]
grid:
  cells: [128, 384]
  domain: [[-0.25, 0.25], [-0.75, 0.75]]
parameters: {gamma: 1.4, cfl: 0.4, g: 0.1, kick: 0.01}
boundary: {x: periodic, y: reflect}
define: |
  acceleration = [0, -g]
  density = 2 if y > 0 else 1
  ripple = kick * cos(4*pi*x) * exp(-4*pi*abs(y))
  start = conserved({rho: density, v: [0, ripple], p: 2.5 - density*g*y})
  # Rayleigh (1883), Proc. London Math. Soc. 14, 170, for an Atwood number of 1/3.
  linear_rate = sqrt(g * 4*pi / 3)
initial: |
  state = start
diagnostics:
  released: grid_sum((density - rho) * g*y) * volume
  growth: sqrt(grid_sum(mom[y]^2) / grid_sum(start.mom[y]^2))
run: {until: 8.5}
output: {format: vtkhdf, values: [rho], interval: 0.5}
expect:
  - abs(grid_sum(rho - density)) * volume < 1e-11
  - abs(grid_sum(energy - start.energy) * volume - released) < 1e-10
  # The ripple grows, and more slowly once it is no longer small.
  - 1 < growth < cosh(linear_rate * t)
