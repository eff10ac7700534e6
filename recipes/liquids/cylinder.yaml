description: A lattice Boltzmann fluid flows past a cylinder in a channel. At reynolds=100 it sheds vortices.
# Schäfer & Turek (1996), Benchmark computations of laminar flow around a cylinder, case 2D-1.
use: [d2q9]
grid:
  cells: [440, 82]
  domain: [[0, 2.2], [0, 0.41]]
parameters: {reynolds: 20, inflow: 0.05, passes: 40}
boundary: {all: outflow}
define: |
  diameter = 0.1 / dx[x]
  lattice_viscosity = inflow * diameter / reynolds
  in_cylinder = (x - 0.2)^2 + (y - 0.2)^2 < 0.05^2
  solid = in_cylinder or x < 0 or not 0 < y < 0.41
  profile = [6 * inflow * y * (0.41 - y) / 0.41^2, 0]
  wall_velocity = profile if x < dx[x] else 0 * profile
  speed = sqrt(sum(velocity^2)) / inflow
initial: |
  f = equilibrium(1, profile)
step: |
  # The outlet holds the pressure, and swallows sound.
  f += 0.1 * max(1 - (domain[x, 1] - x) / 0.2, 0) * (equilibrium(1, profile) - f)
diagnostics:
  drag: grid_sum(wall_force[x] if (x - 0.2)^2 + (y - 0.2)^2 < 0.1^2 else 0) / (inflow^2 / 2 * diameter)
run:
  while: t < passes * diameter / inflow
output: {format: vtkhdf, values: [speed, density]}
expect:
  # A cylinder made of cells is a part of one too wide.
  - abs(drag / 5.58 - 1) < 1 / diameter or reynolds != 20
  - grid_max(speed) < 3
