# error: line 8, mentions uniform
grid:
  cells: [7]
fields:
  heat: real
check: |
  if heat > 1:
      note "warm"
