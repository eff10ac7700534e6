description: The sum of two vectors, and the sum of its entries.
grid:
  cells: [1000000]
fields:
  a: {type: real, fixed: true}
  b: {type: real, fixed: true}
  c: real
initial: |
  a = index[x]
  b = 2^-a
step: |
  c = a + b
diagnostics:
  total: grid_sum(c)
run:
  steps: 1
expect:
  - abs(total - (cells[x] * (cells[x] - 1) / 2 + 2)) < 1e-3
