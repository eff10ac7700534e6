description: A stage can see the state that it goes on from, with its ghosts, and so can a step.
grid:
  cells: [6]
fields:
  u: real
  v: real
  seen: real
boundary:
  all: periodic
initial: |
  u = index[x]
equations: |
  d_dt(v) = u + 100 * start_state.u@(x+1)
step: |
  u += 10
  v = rate({u: 2*u, v}, t).v
  seen = plus(start_state, {u: 1/2}).u
time_step: 1
run:
  steps: 1
expect:
  - grid_all(v == 2 * (index[x] + 10) + 100 * ((index[x] + 1) % 6 + 10))
  - grid_all(seen == index[x] + 1/2)
  - 1 + machine_epsilon > 1 and 1 + machine_epsilon/2 == 1 and least_real == 0.5^1022
