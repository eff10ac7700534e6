# error: line 6, mentions check
grid:
  cells: [7]
fields:
  heat: real
step: note "warm"
