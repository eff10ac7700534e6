description: A standing pressure wave in an elastic solid between walls; staggered, leapfrog in time, fourth order in space.
# Virieux (1986), Geophysics 51, 889. Levander (1988), Geophysics 53, 1425. The density is 1.
use: [staggered_differences]
grid:
  cells: [192, 192, 192]
constants: {order: 4}
parameters: {cp: 1, cs: 0.58, half_waves: 5}
fields:
  v: {type: vector, at: face}
  stress: {type: symmetric, at: face}
boundary:
  all: reflect
define: |
  k = half_waves * pi
  mode = grad(product(cos(k * position)))
  # The sampled mode is also one of the difference operator, with this wave number.
  wave_number = sqrt(sum(((9/4 * sin(k * dx/2) - 1/12 * sin(3 * k * dx/2)) / dx)^2))
  phase = 2 * asin(cp * wave_number * dt / 2)
initial: |
  v = mode
step: |
  v += dt * div(stress)
  stress[i, j] += dt * (cs^2 * (grad(v)[i, j] + grad(v)[j, i]) + (cp^2 - 2*cs^2) * div(v) * kronecker[i, j])
time_step: 0.4 * min(dx) / cp
diagnostics:
  mean_square: grid_sum(v[X]^2) * volume
  peak: grid_max(v[X])
run:
  steps: 24
expect:
  - grid_max(abs(v[X] - mode[X] * cos((step_count - 1/2) * phase) / cos(phase / 2))) < 1e-4
