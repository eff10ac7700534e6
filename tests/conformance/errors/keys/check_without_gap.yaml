# error: line 6, mentions {}
grid:
  cells: [7]
fields:
  heat: real
check: assert heat > 0, "too cold", heat
