description: Fields wrap on a periodic axis, while coordinates go on in a straight line.
use:
  - ../modules/stencils.yaml
grid:
  cells: [11, 7]
  domain:
    - [0, 2]
    - [-1, 0]
fields:
  u: real
  one: real
  straight: real
  stored: real
  wrapped: real
boundary:
  all: periodic
define: |
  wave = sin(pi*x + 4*pi*y + 1)
initial: |
  u = wave
  one = 1
  stored = index[x]
step: |
  u = blur(u)
  straight = (one * index[x])@(x+3) + (one * y)@(y-2)
  wrapped = stored@(x+3)
run:
  steps: 3
expect:
  - largest(u - wave * (gain(pi, X) * gain(4*pi, Y))^3) < 1e-13
  - largest(straight - (index[x] + 3 + y - 2/7)) < 1e-13
  - grid_all(wrapped == (index[x] + 3) % 11)
