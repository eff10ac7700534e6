description: Means keep the integral on the way down and up, and interpolation keeps a straight line.
grid: {cells: [13, 7], domain: [[0, 2], [0, 1]]}
fields: {u: real, rough: real}
boundary: {all: dirichlet(1 + 2*x - y)}
define: |
  def same(r):
      return r

  def line(r):
      return ruled_like(1 + 2*x - y, u)

  # Each grid adds its own count of cells along x: 7, 4, 2 and 1.
  def counted(r):
      return cells[x] + on_coarser(counted, r)
initial: |
  rough = random()
expect:
  - abs(grid_mean(on_coarser(same, rough)) - grid_mean(rough)) < 1e-14
  - grid_max(abs(on_coarser(line, 0) - (1 + 2*x - y))) < 1e-14
  - grid_max(abs(on_coarser(counted, 0) - 14)) < 1e-13
