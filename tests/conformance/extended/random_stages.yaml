description: The stages of a step share each draw of the equations. Other calls, and other steps, have their own.
grid:
  cells: [64]
fields: {a: real, b: real, c: real, edge: real, before: real}
boundary:
  x: {edge: random(), default: mirror}
define: |
  noise = random()
  def draw():
      return random()
equations: |
  d_dt(a) = 0 if predictor else draw()
  d_dt(b) = draw()
  d_dt(c) = noise - noise
  d_dt(edge) = edge@(x-1)
step: |
  rough = rate(state, t, true)
  first = rate(state, t)
  second = rate(state, t + dt)
  assert rough.b == first.b and rough.c == first.c and rough.edge == first.edge
  assert first.a == second.a and first.b == second.b and first.c == second.c and first.edge == second.edge
  assert grid_any(first.a != first.b) and grid_any(first.c != 0) and grid_any(first.b != before)
  passes = 0
  while passes < step_count:
      assert rate(state, t).b == first.b
      passes += 1
  before = first.b
time_step: 1
run:
  steps: 3
expect:
  - grid_max(before) > 0
