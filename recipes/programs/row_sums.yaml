description: The sum of each row of a random matrix, by a parallel scan. They end in the last column.
# Hillis and Steele (1986), Communications of the ACM 29, 1170.
grid:
  cells: [1000, 600]
fields:
  matrix: {type: real, fixed: true}
  sums: real
define: |
  row = index[x]
  column = index[y]
initial: |
  matrix = random()
step: |
  sums = matrix
  stride = 1
  while stride < cells[y]:
      if column >= stride:
          sums += at(sums, row, column - stride)
      stride *= 2
run:
  steps: 1
expect:
  - abs(grid_sum(sums * (column == cells[y] - 1)) / grid_sum(matrix) - 1) < 1e-13
