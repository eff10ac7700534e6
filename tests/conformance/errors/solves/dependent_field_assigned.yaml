# error: line 5, mentions follows from the state
grid: {cells: [8]}
fields: {u: real, v: {type: real, equals: 2 * u}}
initial: |
  v = 1
