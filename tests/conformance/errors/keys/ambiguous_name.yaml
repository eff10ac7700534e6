# error: line 13, mentions carry
use:
  - ../../modules/leftward.yaml
  - ../../modules/rightward.yaml
grid:
  cells: [7, 5]
fields:
  heat: real
boundary:
  all: periodic
initial: |
  heat = leftward.carry(heat, 1)
  heat = carry(heat, 1)
