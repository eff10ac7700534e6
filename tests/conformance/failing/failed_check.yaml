description: A run that ends on a state that fails its check has failed.
grid:
  cells: [5, 3]
fields: {u: real}
initial: u = 3
step: u -= x
check: assert u > 0, "u is {}", u
run:
  steps: 4
