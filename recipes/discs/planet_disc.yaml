description: A planet on a circular orbit raises a spiral wake in a thin disc, which is held at its temperature.
# de Val-Borro et al. (2006), MNRAS 370, 529. The wake: Ogilvie & Lubow (2002), MNRAS 330, 950.
use: [euler, godunov, plm, hllc, vl2, gravity, polar, orbital_advection]
grid: {cells: [192, 640], domain: [[0.4, 2.5], [0, 2*pi]], spacing: [log, uniform]}
parameters: {gamma: 1.001, aspect: 0.05, planet: 3e-5}
boundary: {x: reflect, y: periodic}
define: |
  start = {rho: 1, v: [0, sqrt((1 - aspect^2) / x)], p: aspect^2 / x}
  to_planet = [cos(y - t) - x, -sin(y - t)]
  acceleration = [-1 / x^2, 0] + planet * to_planet / (sum(to_planet^2) + (0.6 * aspect)^2)^1.5
  excess = rho / grid_mean(rho, Y) - 1
  wake = t - sign(x - 1) * 2 / (3 * aspect) * (x^1.5 - 1.5 * log(x) - 1)
initial: |
  state = conserved(start)
step: |
  # Waves die away before they reach a wall.
  calm = 1 - exp(-dt * 50 * max(0.5 - x, (x - 2.1) / 4, 0))
  state = conserved({rho, v: velocity + calm * (start.v - velocity), p: rho * start.p})
diagnostics:
  wake_error: grid_max(acos(cos(y - wake)) if excess == grid_max(excess, Y) and 1.15 < x < 1.3 else 0)
run: {until: 6*pi}
output: {format: vtkhdf, values: [rho, excess], interval: pi}
expect:
  - abs(grid_integral(rho - 1)) < 1e-11
  - wake_error < 2 * aspect + 2 * dx[y]
