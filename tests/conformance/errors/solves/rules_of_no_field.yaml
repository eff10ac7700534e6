# error: line 6, mentions rules of a field
grid: {cells: [8]}
fields: {u: real}
boundary: {all: mirror}
initial: |
  u = ruled_like(x, 2 * u)@(x-1)
