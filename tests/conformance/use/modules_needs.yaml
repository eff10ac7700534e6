description: The recipe meets one need, and chooses between two modules for the other. Its entries win.
use:
  - ../modules/transport.yaml
  - ../modules/leftward.yaml
  - ../modules/rightward.yaml
grid:
  cells: [11, 3]
constants:
  stride: 2
parameters:
  growth: 2
fields:
  other: real
boundary:
  all: periodic
define: |
  carry = rightward.carry
  source = 4
  toll = 1000     # the module keeps its own
  _bonus = 1000   # and its private one
initial: |
  cargo = index[x]
  other = cargo
step: |
  other = leftward.carry(other, 1)
run:
  steps: 3
expect:
  # Three times a -> 2a + 3 gives 8a + 21.
  - grid_all(cargo == 8 * ((index[x] - 6) % 11) + 21)
  - grid_all(other == (index[x] + 3) % 11)
  - total == 3 * (8*55 + 21*11)
  - toll == 1000 and transport.toll == 1 and _bonus == 1000 and fee(5) == 4
