description: The dot product of two random vectors. The sum is exact until its one rounding.
grid:
  cells: [1000000]
fields:
  a: {type: real, fixed: true}
  b: {type: real, fixed: true}
  dot: {type: real, uniform: true}
initial: |
  a = random()
  b = random()
step: |
  dot = grid_sum(a * b)
diagnostics:
  mean_product: dot / cells[x]
run:
  steps: 1
expect:
  # A product has the mean 1/4 and the variance 7/144.
  - abs(mean_product - 1/4) < 6 * sqrt(7/144 / cells[x])
