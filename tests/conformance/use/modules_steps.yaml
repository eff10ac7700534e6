description: The order within a step. A module that is used twice acts once, and the smallest time_step wins.
use:
  - ../modules/digit_three.yaml
  - ../modules/forward_euler.yaml
  - ../modules/digit_two.yaml
grid:
  cells: [5, 3]
fields:
  seen:
    type: real
    uniform: true
boundary:
  all: periodic
initial: |
  trail = index[x]
equations: |
  d_dt(trail) = 4
step: |
  trail = 10*trail + 4
  seen = t + 10*step_count
time_step: 1
run:
  steps: 2
expect:
  # Each step adds 1, and then appends the digits 1, 3, 2, 4.
  - grid_all(trail == 1e8 * ((index[x] - 4) % 5 + 1) + 13251324)
  - t == 0.5 and seen == 10.25
