description: An ensemble of Lorenz systems from random starts, with a cell for each.
# Lorenz (1963), J. Atmos. Sci. 20, 130.
use: [rk4]
grid:
  cells: [100000]
parameters:
  sigma: 10
  rho: 28
  beta: 8/3
fields:
  q: real[3]
initial: |
  q[i] = 10 * random_normal()
equations: |
  d_dt(q) = [sigma * (q[1] - q[0]), q[0] * (rho - q[2]) - q[1], q[0] * q[1] - beta * q[2]]
time_step: 0.01
diagnostics:
  height: grid_sum(q[2]) / cells[x]
  spread: grid_sum(q[0]^2) / cells[x]
run:
  until: 200
expect:
  # Once the ensemble is steady, the means of the equations' sides give <x^2> = <xy> = beta <z>.
  - abs(spread / (beta * height) - 1) < 0.03
