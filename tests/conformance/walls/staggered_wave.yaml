description: Sound on a staggered grid, with walls along x (n + 1 faces) and none along y (n faces).
use:
  - ../modules/stencils.yaml
grid:
  cells: [9, 7]
fields:
  p: real
  v:
    type: vector
    at: face
boundary:
  x: reflect
  y: periodic
define: |
  # The amplitude obeys A[n+1] - 2 A[n] + A[n-1] = -(2 sin(angle/2))^2 A[n].
  angle = 2 * asin(dt/2 * sqrt(eigenvalue(pi, X) + eigenvalue(2*pi, Y)))
  shape_of_p = cos(pi*x) * sin(2*pi*y)
initial: |
  p = shape_of_p
  v[0] = 5 if index[x] == 0 or index[x] == 9 else 0   # only on the walls, where the rule gives 0
step: |
  v[i] -= dt * d(p, i)
  p -= dt * d(v[i], i)
time_step: 0.05
run:
  steps: 11
expect:
  - largest(p - shape_of_p * cos(11.5*angle) / cos(angle/2)) < 1e-12
  - largest(v[0] + d(shape_of_p, X) * dt * sin(11*angle) / sin(angle)) < 1e-12
  - grid_sum(v[0] < 9) == 10*7 and grid_sum(v[1] < 9) == 9*7 and grid_sum(p < 9) == 9*7
