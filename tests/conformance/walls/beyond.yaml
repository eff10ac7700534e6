description: In the cells next to a wall, beyond is the first ghost cell, under every kind of rule and at every place.
grid:
  cells: [5, 4, 3]
fields:
  u: real
  v: {type: vector, at: face}
  corner: {type: real, at: node}
  b: {type: vector, at: face, divergence_free: true}
boundary:
  x_low: dirichlet(y + t) if z < 1/2 else neumann(x + 3)
  x_high: 2*inner(0) - inner(1)
  y: periodic
  z_low: reflect if x < 1/2 else outflow
  z_high: 7 + x*z
define: |
  def same(q, n, side):
      beside = index[n] == (0 if side < 0 else cells[n] - 1)
      return grid_all(abs(beyond(q, n, side) - averaged(q, u)@(n + side)) < 1e-12 or not beside)
  def all_same(q):
      return all(same(q, n, 2*s - 1) for n for s in range(2))
initial: |
  state = {u: 1 + sin(9*x + 5*y + 3*z), v: [x*y, y*y + z, z*x*x], corner: x + y*z, b: [1 + x*x, y*z, 2 + z*z*x]}
step: u += 1
run:
  steps: 2
expect:
  - all_same(u) and all_same(corner) and all_same(u * u@(x+1, z-1))
  - all(all_same(v[k]) and all_same(b[k]) for k)
  - imposes(X, -1) and imposes(X, 1) and imposes(Z, 1)
  - not (imposes(Y, -1) or imposes(Y, 1) or imposes(Z, -1))
