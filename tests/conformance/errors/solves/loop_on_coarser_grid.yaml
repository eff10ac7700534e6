# error: line 10, mentions cannot hold a 'while'
grid: {cells: [8]}
fields: {u: real}
define: |
  def f(r):
      while r > 1:
          r = r / 2
      return r
initial: |
  u = on_coarser(f, u)
