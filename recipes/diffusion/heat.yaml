description: The lowest mode of a cube with cold walls decays by heat conduction.
# Fourier (1822), Théorie analytique de la chaleur.
use: [forward_euler]
grid:
  cells: [128, 128, 128]
parameters:
  diffusivity: 1
fields:
  u: real
boundary:
  all: dirichlet(0)
define: |
  mode = product(sin(pi * position[n]) for n in range(axes))
  decay_rate = diffusivity * axes * pi^2
  # The sampled mode is also one of the difference operator, with this rate.
  grid_rate = diffusivity * sum((2 * sin(pi*dx[n]/2) / dx[n])^2 for n in range(axes))
initial: |
  u = mode
equations: |
  d_dt(u) = diffusivity * (u@(i+1) - 2*u + u@(i-1)) / dx[i]^2
# The limit of stability is 0.5.
time_step: 0.4 / (diffusivity * sum(1 / dx[n]^2 for n in range(axes)))
diagnostics:
  error: grid_max(abs(u - mode * exp(-decay_rate * t)))
run:
  steps: 500
expect:
  # Space slows the decay by a share of (pi dx)^2/12, and time hastens it by at most (pi dx)^2/5.
  - error < decay_rate * t * (pi * max(dx[n] for n in range(axes)))^2 / 5
  - grid_max(abs(u - mode * (1 - grid_rate * dt)^step_count)) < 1e-12
