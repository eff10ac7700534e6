# error: line 10, mentions heat
use:
  - ../../modules/forward_euler.yaml
grid:
  cells: [7, 5]
fields:
  heat: real
equations: |
  d_dt(heat) = 1
  heat = 2
time_step: 1
run:
  steps: 1
