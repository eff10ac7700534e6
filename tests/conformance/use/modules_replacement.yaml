description: One module meets another's need, and a full name replaces a definition everywhere.
use:
  - ../modules/transport.yaml
  - ../modules/leftward.yaml
grid:
  cells: [11, 3]
parameters:
  source: 1
boundary:
  all: periodic
define: |
  refund = 6
  def transport.fee(f):
      return f@(y+1) + refund
initial: |
  cargo = 10*index[x] + index[y]
run:
  steps: 4
expect:
  - grid_all(cargo == 10 * ((index[x] + 4) % 11) + (index[y] + 4) % 3 + 28)
  - fee(0) == 6 and transport.fee(0) == 6 and growth == 1
