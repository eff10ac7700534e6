description: At the critical Rayleigh number, rolls in a layer that is heated from below neither grow nor decay.
# Chandrasekhar (1961), Hydrodynamic and Hydromagnetic Stability, section 15: between rigid plates it is 1707.762, for the
# wavenumber 3.117. The growth rate near it: Cross (1980), Phys. Fluids 23, 1727. Time counts in that of heat's diffusion.
use: [incompressible, staggered_differences, ssprk3]
grid: {cells: [48, 32], domain: [[0, 2*pi / 3.117], [0, 1]]}
parameters: {rayleigh: 1707.762, kinematic_viscosity: 1}
fields:
  warmth: real  # Above that of conduction alone.
  growth: {type: real, uniform: true}
boundary:
  x: periodic
  y: {velocity: "no_slip([0, 0])", warmth: dirichlet(0)}
define: |
  prandtl = kinematic_viscosity
  rise = averaged(velocity[y], warmth)
initial: |
  warmth = 1e-4 * sin(pi*y) * cos(3.117*x)
equations: |
  d_dt(velocity[y]) = rayleigh * prandtl * averaged(warmth, velocity[y])
  d_dt(warmth) = rise + laplacian(warmth) - div(velocity * averaged(warmth, velocity))
step: |
  growth = log(grid_sum(warmth^2) / grid_sum(start_state.warmth^2)) / (2*dt)
time_step: 0.4 / sum(1 / dx^2)
diagnostics:
  critical_rayleigh: rayleigh / (1 + growth * (prandtl + 0.5117) / (19.65 * prandtl))
run: {until: 0.4}
expect:
  - abs(critical_rayleigh / 1707.762 - 1) < 8 * dx[y]^2
