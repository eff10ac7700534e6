description: Solves Poisson's equation and its kin, by cycles through coarser grids.
# Brandt (1977), Math. Comput. 31, 333. Where k, c or the cells vary, a symmetric cycle without interpolation is the
# preconditioner of conjugate gradients, which jumps in k do not slow: Kwak (1999), SIAM J. Sci. Comput. 21, 552.
use: [iteration, smoothers]
define: |
  # The solution of div(k grad v) - c v = source under the rules of the field u, starting from u.
  def solve_elliptic(k, c, source, u):
      assert nesting([k, c, source, u]) == 1, "a solve takes scalars: call it for each component"
      is_even = elliptic_operator._is_even
      length = elliptic_operator._length
      is_simple = grid_measures._is_plain and is_even(k) and is_even(c)

      # What goes down to a coarser grid is an integral over each cell.
      def weighted(f, power):
          weight = volume * (product(cells) / length^(3 if grid_measures._is_curved else axes))
          return f if grid_measures._is_plain or is_same(f, 0) else f * weight^power

      def simple_cycle(r, k, c):
          e = smoothers._swept(0, r, k, c, u, 2)
          e += on_coarser(simple_cycle, smoothers._residual(e, r, k, c, u), k, c)
          return ruled_change(smoothers._swept(e, r, k, c, u, multigrid_sweeps), u)

      def symmetric_cycle(r, k, c):
          r = weighted(r, -1)
          c = weighted(c, -1)
          k = extended(k)
          e = smoothers._smoothed(0, r, k, c, u, true)
          e += on_coarser(symmetric_cycle, weighted(smoothers._residual(e, r, k, c, u), 1), k, weighted(c, 1))
          return smoothers._smoothed(e, r, k, c, u, false)

      greatest = k if is_even(k) else grid_max(k)
      def scaled(f):
          if machine_epsilon < 1e-10 or is_same(f, 0):
              return f * (length^2 / greatest)
          # In two equal steps, since the whole factor may be out of range.
          root = length / sqrt(abs(greatest))
          return min(1 / least_real, f * copysign(root, greatest)) * root
      k = 1 if is_even(k) else k / greatest
      c = scaled(c)

      def operator(e):
          return elliptic_operator._applied(k, c, e)

      def approximate(r):
          if not is_simple:
              return symmetric_cycle(weighted(r, 1), k, weighted(c, 1))
          # The last cycle has smoothed the residual on the finest grid.
          return smoothers._swept(on_coarser(simple_cycle, r, k, c), r, k, c, u, multigrid_sweeps)

      return iteration._solved({operator, source: -scaled(source), approximate, is_accelerated: not is_simple,
                                floats: elliptic_operator._floats(k, c, u), diagonal: elliptic_operator._diagonal(k, c, u),
                                patience: 6 if is_simple else 200}, u)

  def solve_poisson(source, u):
      return solve_elliptic(1, 0, source, u)
