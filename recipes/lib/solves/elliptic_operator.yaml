description: The operator c - div(k grad) of a multigrid solve, on whichever grid it is evaluated.
# Trottenberg, Oosterlee & Schüller (2001), Multigrid. Lengths count in that of the domain, since 1 / dx^2 may be out of range.
use: [grid_geometry]
define: |
  _length = domain[0, 1] - domain[0, 0]

  def _is_even(f):
      return not any(varies(f, n) for n in range(axes))

  # How strongly a cell is tied to its neighbour on that side. A rule for all fields may have made the ghosts of k negative.
  def _coupling(k, n, side):
      below = abs(k@(n-1/2))
      above = abs(k@(n+1/2))
      at_face = k if _is_even(k) else 2 * below * above / max(below + above, least_real)
      if grid_measures._is_plain:
          return at_face@(n+side/2) * (_length / dx[n])^2
      return at_face@(n+side/2) * ((grid_measures._opening(n) * (_length / width[n]))@(n+side/2) * (grid_measures._per_volume(n) * _length))

  def _applied(k, c, e):
      if grid_measures._is_plain and _is_even(k):
          return c * e - sum(_coupling(k, n, 1) * (e@(n-1) + e@(n+1) - 2*e) for n in range(axes))
      return c * e - sum(_coupling(k, n, side) * (e@(n+side) - e) for n in range(axes) for side in range(-1, 2, 2))

  # The share of a change in a cell that the ghost beside it does not follow.
  def _lost(u, n, side):
      return 0 if is_periodic[n] else 1 - beyond(ruled_change(1, u), n, side)

  def _is_beside(n, side):
      return index[n] == (0 if side < 0 else cells[n] - 1)

  # Whether nothing holds the solution's level.
  def _floats(k, c, u):
      return not grid_any(c != 0 or any(_is_beside(n, side) and _coupling(k, n, side) * _lost(u, n, side) != 0
                                        for n in range(axes) for side in range(-1, 2, 2)))

  # On a plain grid walls count only along an axis of one cell, so that this is the same in all cells.
  def _diagonal(k, c, u):
      def share(n, side):
          is_at_wall = cells[n] == 1 if grid_measures._is_plain or is_periodic[n] else _is_beside(n, side)
          return _lost(u, n, side) if is_at_wall else 1
      return c + sum(_coupling(k, n, side) * share(n, side) for n in range(axes) for side in range(-1, 2, 2))
