description: Maxwell's equations on edges and faces in a conducting box, with three components on two axes.
use:
  - ../modules/stencils.yaml
grid:
  cells: [7, 9]
  dimension: 3
fields:
  E:
    type: vector
    at: edge
  B:
    type: vector
    at: face
boundary:
  all:
    E: antireflect
    B: reflect
define: |
  def curl(F):
      C[i] = levi_civita[i, j, k] * d(F[k], j)
      return C
  electric = sin(pi*x) * sin(2*pi*y)
  magnetic = cos(pi*x) * cos(2*pi*y)
  angle = 2 * asin(dt/2 * sqrt(eigenvalue(pi, X) + eigenvalue(2*pi, Y)))
initial: |
  E[z] = electric
  B[z] = magnetic
step: |
  B -= dt * curl(E)
  E += dt * curl(B)
time_step: 0.04
run:
  steps: 9
expect:
  - largest(E[z] - electric * cos(9.5*angle) / cos(angle/2)) < 1e-12
  - largest(B[z] - magnetic * cos(8.5*angle) / cos(angle/2)) < 1e-12
  - largest(d(B[i], i)) < 1e-12
  - all(grid_sum(E < 9) == [7*10, 8*9, 8*10])
  - all(grid_sum(B < 9) == [8*9, 7*10, 7*9])
