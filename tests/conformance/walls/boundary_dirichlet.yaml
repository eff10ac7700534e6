description: A bilinear function is steady between walls that hold its values; a sine on top of it decays.
use:
  - ../modules/stencils.yaml
grid:
  cells: [9, 7]
  domain:
    - [1, 2]
    - [-2, 0]
fields:
  u: real
boundary:
  all: dirichlet(steady)
define: |
  steady = 1 + 2*x + 3*y + x*y
  wave = sin(pi*x) * sin(pi*y/2)
initial: |
  u = steady + wave
step: |
  u = blur(u)
run:
  steps: 4
expect:
  - largest(u - steady - wave * (gain(pi, X) * gain(pi/2, Y))^4) < 1e-12
