description: The distances from one corner of a dodecahedron, with a cell for each node of the graph.
tables:
  neighbours:   # a row for each node; one with fewer neighbours lists itself
    type: int
    values: [[1, 4, 5], [0, 2, 7], [1, 3, 9], [2, 4, 11], [0, 3, 13], [0, 6, 14], [5, 7, 15],
             [1, 6, 8], [7, 9, 16], [2, 8, 10], [9, 11, 17], [3, 10, 12], [11, 13, 18], [4, 12, 14],
             [5, 13, 19], [6, 16, 19], [8, 15, 17], [10, 16, 18], [12, 17, 19], [14, 15, 18]]
grid:
  cells: shape(neighbours)[0]
fields:
  depth: int   # -1 until it is reached
  changed: {type: bool, uniform: true}
initial: |
  depth = 0 if index[x] == 0 else -1
  changed = true
step: |
  found = false
  k = 0
  while k < shape(neighbours)[1]:
      found = found or (depth < 0 and at(depth, at(neighbours, index[x], k)) == step_count)
      k += 1
  depth = step_count + 1 if found else depth
  changed = grid_any(found)
run:
  while: changed
expect:
  - all(grid_sum(depth == k) == [1, 3, 6, 6, 3, 1][k] for k in range(6))
