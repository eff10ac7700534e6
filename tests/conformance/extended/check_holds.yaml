description: A check sees only the first and the last state of a sound run, and 'note' is still a name.
grid:
  cells: [5, 3]
fields: {u: real}
initial: u = 1
step: |
  note = 1 if step_count == 2 else -1
  u = note
check: |
  assert u > 0, "u is {} at t = {}", u, t
  if t > 0:
      note "the run has begun"
run:
  steps: 3
expect:
  - grid_all(u == 1)
