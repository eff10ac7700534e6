# error: line 6, mentions not affine
grid: {cells: [8]}
fields: {u: real}
boundary: {all: mirror^2}
initial: |
  u = ruled_change(x, u)@(x-1)
