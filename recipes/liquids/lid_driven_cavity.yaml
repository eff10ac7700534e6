description: A sliding lid stirs a square of fluid, at a Reynolds number of 100.
# Ghia, Ghia & Shin (1982), J. Comput. Phys. 48, 387, table I: the speed along x on the line through the middle.
use: [incompressible, ssprk3]
grid: {cells: [64, 64]}
parameters: {kinematic_viscosity: 0.01}
constants:
  heights: [0.0547, 0.1016, 0.1719, 0.2813, 0.4531, 0.5, 0.6172, 0.7344, 0.8516, 0.9531]
  speeds: [-0.03717, -0.06434, -0.10150, -0.15662, -0.21090, -0.20581, -0.13641, 0.00332, 0.23151, 0.68717]
boundary:
  all: no_slip([0, 0])
  y_high: no_slip([1, 0])
define: |
  def near(n, place):
      return max(1 - abs(position[n] - place) / dx[n], 0)
  found = [grid_sum(velocity[x] * near(X, 0.5) * near(Y, heights[k])) for k in range(len(heights))]
  speed = sqrt(sum(averaged(velocity, 0)^2))
diagnostics:
  error: max(abs(found - speeds))
run: {until: 15}
expect:
  - error < 0.005 + 6 * dx[0]^2
  - grid_max(abs(div_velocity)) < 100 * solve_tolerance
