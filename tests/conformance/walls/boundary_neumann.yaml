description: The outward derivative, taken at the wall, continues a quadratic exactly at every reach.
use:
  - ../modules/stencils.yaml
grid:
  cells: [7, 9]
  domain:
    - [1, 2]
    - [0, 3]
fields:
  u: real
boundary:
  x: neumann(side * (2*x + y))
  y_low: neumann(-x - 3)
  y_high: neumann(x + 3)
define: |
  bowl = x^2 + x*y + 3*y
  wave = cos(pi*x) * cos(pi*y/3)
initial: |
  u = bowl + wave
step: |
  u = blur(u)
run:
  steps: 4
expect:
  # Each blur adds its variance to x^2.
  - largest(u - bowl - 4 * 1.5 * dx[0]^2 - wave * (gain(pi, X) * gain(pi/3, Y))^4) < 1e-12
