description: The product of an orthogonal matrix and a random one, with a cell for each entry.
grid:
  cells: [512, 512]
fields:
  a: {type: real, fixed: true}
  b: {type: real, fixed: true}
  c: real
define: |
  row = index[x]
  column = index[y]
  n = cells[x]
initial: |
  a = sqrt((2 if row > 0 else 1) / n) * cos(pi * row * (column + 1/2) / n)   # the cosine transform
  b = random_normal()
step: |
  c = 0
  k = 0
  while k < n:
      c += at(a, row, k) * at(b, k, column)
      k += 1
run:
  steps: 1
expect:
  - abs(grid_sum(c^2) / grid_sum(b^2) - 1) < 1e-12
