description: The blast wave, with tracers all over the box.
use: [euler, godunov, plm, hllc, vl2]
grid:
  cells: [128, 128, 128]
  domain: [[-0.5, 0.5], [-0.5, 0.5], [-0.5, 0.5]]
parameters: {gamma: 5/3, cfl: 0.3}
points:
  tracers: {count: 1000000}
boundary:
  all: periodic
initial: |
  state = conserved({rho: 1, v: [0 for i], p: 10 if position[i]*position[i] < 0.01 else 0.1})
  tracers.position = [random() - 1/2 for i]
equations: |
  d_dt(tracers.position) = sample(velocity, tracers)
diagnostics:
  peak_density: grid_max(rho)
  spread: grid_mean(sum(tracers.position^2))
run:
  steps: 20
