# error: line 8, mentions reads a grid value
grid: {cells: [8]}
fields: {u: real}
define: |
  def f(r):
      return r + u
initial: |
  u = on_coarser(f, u)
