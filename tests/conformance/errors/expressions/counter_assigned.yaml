# error: line 6, mentions counter
grid:
  cells: [7]
counters:
  passes: int
step: passes = 3
