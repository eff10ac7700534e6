description: An ensemble of logistic maps from random starts, with a cell for each.
# May (1976), Nature 261, 459.
grid:
  cells: [1000000]
parameters:
  r: 4
fields:
  u: real
initial: |
  u = random()
step: |
  u = r * u * (1 - u)
diagnostics:
  mean: grid_sum(u) / cells[x]
  mean_square: grid_sum(u^2) / cells[x]
run:
  steps: 1000
expect:
  # At r = 4 the density tends to 1 / (pi sqrt(u (1 - u))).
  - abs(mean - 1/2) < 0.003 and abs(mean_square - 3/8) < 0.003
