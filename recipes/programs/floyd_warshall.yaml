description: The shortest paths between all nodes of a complete graph with random lengths.
# Floyd (1962), Communications of the ACM 5, 345. Step k lets paths pass through node k.
parameters:
  nodes: {type: int, value: 512}
grid:
  cells: [nodes, nodes]
fields:
  path: real
define: |
  source = index[x]
  target = index[y]
initial: |
  path = 0 if source == target else random()
step: |
  path = min(path, at(path, source, step_count) + at(path, step_count, target))
diagnostics:
  mean_path: grid_sum(path) / product(cells)
run:
  steps: nodes
expect:
  # Janson (1999), Combin. Probab. Comput. 8, 347: the mean is close to (log n + 0.577) / n.
  - abs(mean_path * nodes / (log(nodes) + 0.577) - 1) < 0.1
