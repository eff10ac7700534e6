description: No rule changes a divergence-free field on the wall, and its means in ghost cells are what the rule gives.
grid:
  cells: [4, 3]
fields:
  b: {type: vector, at: face, divergence_free: true}
boundary:
  x: periodic
  y_low: reflect
  y_high: 10*y + x
define: |
  j = index[y]
  centred = averaged(b[y], x)
initial: |
  b[y] = 1 + j^2
step: b += 1
run:
  steps: 2
expect:
  - grid_all(b[y] == 3 + j^2)
  # The entries are 3, 4, 7 and 12, so the means are 3.5, 5.5 and 9.5.
  - grid_all(j > 0 or centred@(y-1) == -3.5 and centred@(y-2) == -5.5 and centred@(y-3) == -9.5)
  - grid_all(j < 2 or abs(centred@(y+1) - (10*y + x)@(y+1)) < 1e-12 and abs(centred@(y+2) - (10*y + x)@(y+2)) < 1e-12)
  # The corners are periodic too: the ghost at x = -1/8 is the one at 7/8.
  - abs(at(b[y]@(x-1, y+1), 0, 3) - at(b[y]@(y+1), 3, 3)) == 0
