description: Taylor and Green's vortices drift with a mean flow, and decay at the exact rate.
# Taylor & Green (1937), Proc. R. Soc. A 158, 499.
use: [incompressible, ssprk3]
grid: {cells: [128, 128], domain: [[0, 2*pi], [0, 2*pi]]}
parameters: {kinematic_viscosity: 0.02}
boundary: {all: periodic}
define: |
  fade = exp(-2 * kinematic_viscosity * t)
  exact = [1 + fade * sin(x - t) * cos(y), -fade * cos(x - t) * sin(y)]
  exact_pressure = fade^2 * (cos(2 * (x - t)) + cos(2*y)) / 4
initial: |
  velocity = exact
diagnostics:
  error: max(grid_max(abs(velocity - exact)))
run: {until: 1}
expect:
  - error < 0.25 * dx[0]^2
  - grid_max(abs(pressure - exact_pressure)) < 0.5 * dx[0]^2
  - grid_max(abs(div_velocity)) < 1e-8
