description: A recipe with equations shortens its last step to land on until.
use:
  - ../modules/stencils.yaml
  - ../modules/forward_euler.yaml
grid:
  cells: [7, 5]
parameters:
  nu: 0.01
  finish: 100 * nu
fields:
  u: real
  last:
    type: real
    uniform: true
boundary:
  all: periodic
define: |
  loss = nu * eigenvalue(2*pi, X)
initial: |
  u = sin(2*pi*x)
equations: |
  d_dt(u) = nu * d(d(u, i), i)
step: |
  last = dt
time_step: 0.3
run:
  until: finish
  steps: 100
expect:
  - step_count == 4 and abs(t - 1) < 1e-14 and abs(last - 0.1) < 1e-14 and dt == 0.3
  - largest(u - sin(2*pi*x) * (1 - 0.3*loss)^3 * (1 - 0.1*loss)) < 1e-13
