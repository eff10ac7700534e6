# error: line 8, mentions time_step
use:
  - ../../modules/forward_euler.yaml
grid:
  cells: [7]
fields:
  heat: real
equations: d_dt(heat) = -heat
