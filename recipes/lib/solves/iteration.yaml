description: What all solves share, from their tolerance to their stopping rule.
# Conjugate gradients: Hestenes & Stiefel (1952), J. Res. Natl. Bur. Stand. 49, 409. In the flexible form, which allows a
# preconditioner that is not symmetric: Notay (2000), SIAM J. Sci. Comput. 22, 1444.
parameters:
  solve_tolerance: 1e-10 if machine_epsilon < 1e-10 else 1e-5
counters: {_iterations: int}
diagnostics: {solve_iterations: _iterations}
define: |
  def _greatest(v, about):
      return max(members(max(grid_max(v) - about, about - grid_min(v))))

  # The problem says what `operator` is to give its `source`, and has an `approximate` inverse. If it `floats`, a constant
  # can be added to its solution. It is stuck after `patience` passes that do not halve the residual.
  def _solved(problem, u):
      def levelled(v):
          return v - (grid_mean(v) if problem.floats and abs(grid_mean(v)) > 4 * machine_epsilon * _greatest(v, 0) else 0)
      cold = ruled_change(problem.source - problem.operator(ruled_like(0, u)), u)
      excess = grid_mean(cold) if problem.floats else 0
      # Squares may be out of range.
      scale = 1 / max(_greatest(cold, 0), least_real)
      def size(r):
          return sqrt(sum(members(grid_sum((r * scale)^2))) / product(cells))
      def dot(a, b):
          return sum(members(grid_mean(min(1 / least_real, a * scale) * (b * scale))))
      # A start that is no better than zero is dropped.
      warm = ruled_change(problem.source - problem.operator(u), u)
      is_warm = _greatest(warm, excess) < 0.99 * _greatest(cold, excess)
      v = levelled(u) if is_warm else ruled_like(0, u)
      r = (warm if is_warm else cold) - excess
      left = size(r)
      first = size(cold - excess)
      # Beside the values on a wall, which count by 1 / dx^2, the source may be lost within the tolerance.
      tolerance = max(solve_tolerance, machine_epsilon)
      own = size(problem.source - excess)
      wanted = tolerance * (first if own == 0 else min(first, max(own / (10 * sqrt(tolerance)), 1e-2 * first))) + 2 * machine_epsilon * abs(excess) * scale
      halved = left
      passes = 0
      deadline = problem.patience
      last = {direction: 0 * r, image: 0 * r, curvature: 1.0}
      while left > wanted and passes < deadline:
          change = ruled_change(problem.approximate(r), u)
          if problem.is_accelerated:
              direction = ruled_change(change - dot(change, last.image) / last.curvature * last.direction, u)
              image = ruled_change(problem.operator(direction), u)
              last = {direction, image, curvature: dot(direction, image)}
              length = dot(direction, r) / last.curvature
              v += length * direction
              r -= length * image + (grid_mean(r) if problem.floats else 0)
          else:
              v += change
              r -= problem.operator(change)
          left = size(r)
          passes += 1
          if left < halved / 2:
              halved = left
              deadline = passes + problem.patience
      _iterations = max(_iterations, passes)
      rounding = 4 * machine_epsilon * _greatest(problem.diagonal * v, 0) * scale
      assert left <= wanted or left <= min(rounding, 1e-2 * first), "this solve does not converge: its residual is {} of that for a start of zero", left / first
      return ruled_like(levelled(v), u)
