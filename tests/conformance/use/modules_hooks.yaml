description: A hook gives way to the file that meets its need, and after_step follows the recipe's step.
use: [../modules/hooked.yaml]
grid:
  cells: [4]
fields:
  total: real
define: |
  amount = index[x]
  _scale = 10
step: total *= 2
run:
  steps: 1
expect:
  - grid_all(total == min(20 * index[x], 50))
