description: A ball of dense isothermal gas drives a blast wave through a periodic box.
use: [isothermal, godunov, plm, hll, vl2]
grid:
  cells: [128, 128, 128]
  domain: [[-0.5, 0.5], [-0.5, 0.5], [-0.5, 0.5]]
parameters: {isothermal_speed: 1}
boundary: {all: periodic}
initial: |
  rho = 100 if position[i]*position[i] < 0.01 else 1
diagnostics:
  mass: grid_sum(rho) * volume
  peak_density: grid_max(rho)
run: {steps: 20}
