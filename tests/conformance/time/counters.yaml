description: Counters gain in initial, in every stage and in a step, and are no part of the state.
use: [../modules/classic_rk.yaml]
grid:
  cells: [5, 3]
fields:
  u: real
counters:
  stages: int
  gained: real
initial: |
  stages += 100
equations: |
  d_dt(state) = {u: 1}
  stages += grid_sum(index[y] == 0)
step: |
  state = state + {u: 0}   # only its members
  gained += grid_sum(u)
  if index[x] > 2:         # both branches are computed, so both count
      gained += 1/4
  else:
      gained += 1/8
  if step_count == 0:
      gained += 1000
time_step: 1/2
run:
  steps: 3
expect:
  - stages == 100 + 3 * 4 * 5
  - abs(gained - (15 * (1/2 + 1 + 3/2) + 3 * 3/8 + 1000)) < 1e-9
