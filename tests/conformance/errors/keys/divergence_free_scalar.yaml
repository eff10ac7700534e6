# error: line 5, mentions divergence_free
grid:
  cells: [7]
fields:
  heat: {type: real, divergence_free: true}
