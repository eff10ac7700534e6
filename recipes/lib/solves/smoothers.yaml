description: What damps the errors of an elliptic problem that a coarser grid cannot hold.
# Polynomials: Adams et al. (2003), J. Comput. Phys. 188, 593. Lines: Trottenberg, Oosterlee & Schüller (2001), Multigrid, section 5.1.
use: [elliptic_operator]
constants:
  multigrid_sweeps: 5
define: |
  def _residual(e, r, k, c, u):
      return r if is_same(e, 0) else r - elliptic_operator._applied(k, c, ruled_change(e, u))

  # Jacobi sweeps, weighted by the roots of a Chebyshev polynomial. Over its diagonal, the operator is at most 2.
  def _swept(e, r, k, c, u, sweeps):
      diagonal = elliptic_operator._diagonal(k, c, u)
      lowest = 0.5 / axes
      for sweep in range(sweeps):
          root = (2 + lowest) / 2 + (2 - lowest) / 2 * cos(pi * (2*sweep + 1) / (2*sweeps))
          change = (1 / diagonal if diagonal > 0 else 0) / root * _residual(e, r, k, c, u)
          e = change if is_same(e, 0) else ruled_change(e, u) + change
      return e

  # Solves along all lines of the axis n by Thomas's elimination. A periodic line is cut at its seam.
  def _on_lines(r, k, c, u, n):
      def forward(last, row):
          rest = row.diagonal - row.below * last.above
          pivot = 1 / rest if rest > sqrt(machine_epsilon) / 10 * row.diagonal else 0
          return {above: row.above * pivot, value: (row.r + row.below * last.value) * pivot}
      def backward(last, row):
          return row.value + row.above * last
      rows = {diagonal: elliptic_operator._diagonal(k, c, u), below: elliptic_operator._coupling(k, n, -1),
              above: elliptic_operator._coupling(k, n, 1), r}
      return scan(backward, 0, scan(forward, {above: 0, value: 0}, rows, n), n, -1)

  # Long, thin cells need whole lines. A cycle is symmetric if it takes the axes one way down and the other way up.
  def _smoothed(e, r, k, c, u, goes_down):
      if grid_measures._is_plain:
          return _swept(e, r, k, c, u, multigrid_sweeps)
      for n in range(axes):
          e += 0.8 * _on_lines(_residual(e, r, k, c, u), k, c, u, axes - 1 - n if goes_down else n)
      return e
