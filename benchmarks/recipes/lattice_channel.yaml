description: A shear flow decays between two walls, in a D3Q19 lattice Boltzmann fluid with BGK collisions.
grid:
  cells: [128, 128, 128]
  dimension: 3
parameters:
  omega: 1.6
  amplitude: 0.05
constants:
  # One of each pair of opposite velocities: f[q] moves along c[q], f[q + 9] against it, and f[18] rests.
  c: [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1]]
  w: [1/18, 1/18, 1/18, 1/36, 1/36, 1/36, 1/36, 1/36, 1/36]
fields:
  f: real[19]
boundary:
  all: periodic
  z: 0
define: |
  # What would have come through a wall has bounced back from it.
  def arriving(own, opposite, along):
      if along[Z] == 0:
          return shift(own, -along)
      return opposite if index[Z] == (0 if along[Z] > 0 else cells[Z] - 1) else shift(own, -along)

  def stream(g):
      arrived = g
      for q in range(9):
          arrived[q] = arriving(g[q], g[q + 9], c[q])
          arrived[q + 9] = arriving(g[q + 9], g[q], -c[q])
      return arrived

  def velocity(g):
      return [sum(c[q, n] * (g[q] - g[q + 9]) for q in range(9)) for n] / sum(g)

  # Adds the equilibrium to g. Opposite populations share its even and its odd part.
  def add_equilibrium(g, rho, v):
      isotropic = 1 - 1.5 * v[i] * v[i]
      for q in range(9):
          along = sum(c[q, n] * v[n] for n)
          even = isotropic + 4.5 * along^2
          g[q] += w[q] * rho * (even + 3 * along)
          g[q + 9] += w[q] * rho * (even - 3 * along)
      g[18] += rho / 3 * isotropic
      return g

  k = pi / cells[Z]
  shear_wave = amplitude * sin(k * (index[Z] + 1/2)) * [1, 0, 0]
  viscosity = (1/omega - 1/2) / 3
initial: |
  f = add_equilibrium(f, 1, shear_wave)
step: |
  arrived = stream(f)
  f = add_equilibrium((1 - omega) * arrived, omega * sum(arrived), velocity(arrived))
diagnostics:
  mean_square: grid_sum(sum(velocity(f)^2)) * volume
  peak: grid_max(velocity(f)[X])
run:
  steps: 48
expect:
  - abs(grid_sum(sum(f)) * volume - 1) < 1e-12
  # The start lacks the viscous stress, which matters most at the walls.
  - grid_max(max(abs(velocity(f) - shear_wave * exp(-viscosity * k^2 * t)))) < amplitude * k / 4
