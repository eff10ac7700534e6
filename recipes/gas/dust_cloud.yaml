description: A cloud of dust is flung through still gas. Drag slows it, and pushes the gas along.
# Youdin & Johansen (2007), Astrophys. J. 662, 613.
use: [euler, godunov, plm, hllc, vl2]
grid: {cells: [192, 96], domain: [[0, 2], [-0.5, 0.5]]}
parameters: {stopping_time: 0.1, dust_mass: 0.1, radius: 0.12, launch: 1}
points:
  dust: {count: 20000, fields: {v: vector}}
boundary: {all: periodic}
define: |
  grain = dust_mass / dust.count
  drag = grain * (sample(velocity, dust) - dust.v) / stopping_time
  dust_density = deposit(grain, dust)
initial: |
  state = conserved({rho: 1, v: [0, 0], p: 1})
  angle = dust.index * pi * (3 - sqrt(5))
  dust.position = [0.3, 0] + radius * sqrt((dust.index + 1/2) / dust.count) * [cos(angle), sin(angle)]
  dust.v = [launch, 0]
equations: |
  d_dt(dust.position) = dust.v
  d_dt(dust.v) = drag / grain
  d_dt(mom) = -deposit(drag, dust)
  d_dt(energy) = -deposit(drag[i] * dust.v[i], dust)
time_step: 0.5 * stopping_time / (1 + grid_max(dust_density / rho))
diagnostics:
  dust_momentum: grid_sum(grain * dust.v[x])
  gas_momentum: grid_integral(mom[x])
run: {until: 1.5}
output: {format: vtkhdf, values: [rho, dust_density, dust], interval: 0.05}
expect:
  # What the dust loses, the gas gains.
  - abs(dust_momentum + gas_momentum - dust_mass * launch) < 1e-12
  - abs(grid_integral(energy - 1 / (gamma - 1)) + grid_sum(grain * sum(dust.v^2)) / 2 - dust_mass * launch^2 / 2) < dust_mass * launch^2 * max(dx)^2
  # Gas that gives way brakes less than gas that stands.
  - exp(-t / stopping_time) < dust_momentum / (dust_mass * launch) < 1
