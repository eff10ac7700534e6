description: Tracers follow the Kelvin-Helmholtz roll-up, and each keeps the entropy that it started with.
use: [euler, godunov, plm, hllc, vl2]
grid: {cells: [128, 256], domain: [[0, 1], [-1, 1]]}
parameters: {cfl: 0.4, width: 0.05, kick: 0.02}
points:
  tracers: {count: 50000, fields: {first_height: {type: real, fixed: true}, first_entropy: {type: real, fixed: true}}}
boundary: {all: periodic}
define: |
  shear = tanh((1/2 - abs(y)) / width)
  ripple = kick * sin(2*pi*x) * sin(pi*y) * exp(-((abs(y) - 1/2) / 0.2)^2)
  entropy = log(pressure / rho^gamma)
initial: |
  state = conserved({rho: 1 + shear/4, v: [shear, ripple], p: 10})
  tracers.position = [random(), 2 * random() - 1]
  tracers.first_height = tracers.position[y]
  tracers.first_entropy = sample(entropy, tracers)
equations: |
  d_dt(tracers.position) = sample(velocity, tracers)
diagnostics:
  wandering: grid_mean(abs(tracers.position[y] - tracers.first_height))
  # As shares of the jump across a layer.
  drift: grid_mean(abs(sample(entropy, tracers) - tracers.first_entropy)) / (gamma * log(5/3))
run: {until: 1.5}
output: {format: vtkhdf, values: [rho, tracers], interval: 0.1}
expect:
  - wandering > width / 2
  # The grid mixes the two streams within about a cell of where they meet.
  - drift < max(dx)
