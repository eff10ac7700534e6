description: Equations and walls see the time of each Runge-Kutta stage.
use:
  - ../modules/stencils.yaml
  - ../modules/classic_rk.yaml
grid:
  cells: [9, 5]
fields:
  u: real
  quartic: real
  decaying: real
  idle: real
boundary:
  x:
    u: dirichlet(x^2 + dx[0]^2/4 + 2*t)   # the mean of x^2 + 2t over a cell and its ghost
    default: mirror
  y: periodic
define: |
  z1 = -dt * eigenvalue(pi, X)
initial: |
  u = x^2
  decaying = cos(pi*x)
  idle = 4000
equations: |
  d_dt(u) = d(d(u, i), i)
  d_dt(quartic) = idle@(x+1) * (10*t)^3
  d_dt(decaying) -= -d(d(decaying, i), i)
time_step: 0.004
run:
  steps: 5
expect:
  - largest(u - x^2 - 0.04) < 1e-13
  - largest(quartic - 0.16) < 1e-13   # Simpson's rule is exact for a cubic
  - largest(decaying - cos(pi*x) * (1 + z1 + z1^2/2 + z1^3/6 + z1^4/24)^5) < 1e-13
  - grid_all(idle == 4000)
