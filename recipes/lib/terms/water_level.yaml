description: The depth and the level of water on both sides of the faces, over the bed of `bathymetry`.
# Audusse, Bouchut, Bristeau, Klein & Perthame (2004), SIAM J. Sci. Comput. 25, 2050.
use: [finite_volume, slope_limiting]
needs: [discharge, bed]
define: |
  # Beyond a wall that only copies, it is copied as the water is. So a wall that reflects stays closed.
  def _bed():
      height = bounded({depth: bed, discharge}).depth
      for n in range(axes):
          for side in range(-1, 2, 2):
              if imposes(n, side):
                  height = bed if (index[n] < 0 if side < 0 else index[n] >= cells[n]) else height
      return height

  def _levelled(w):
      return {h: w.h, v: w.v, level: w.h + _bed()}

  def _in_cells(w, n):
      return {left: _levelled(w)@(n-1/2), right: _levelled(w)@(n+1/2)}

  def _at_faces(w, n):
      q = _levelled(w)
      face = sides(q, n)
      relief = abs(_bed()@(n+1) - _bed()) + abs(_bed() - _bed()@(n-1))
      # A reconstruction that may overshoot would take the slope of dry land for that of the water.
      if not (predictor or finite_volume._stays_between_neighbours):
          slope = _nearer_zero(q - q@(n-1), q@(n+1) - q) / 2
          if any((w.h <= relief)@(n+k-1/2) for k in range(-1, 3)) or min(face.left.h, face.right.h) < 0:
              face = {left: (q + slope)@(n-1/2), right: (q - slope)@(n+1/2)}
      # A film is taken as level. It would gain speed without end behind the least step in the bed.
      is_film = w.h < relief / 64
      return {left: q@(n-1/2) if is_film@(n-1/2) else face.left, right: q@(n+1/2) if is_film@(n+1/2) else face.right}

  # Only the water above the higher of the two beds meets the other side.
  def _above_sill(face):
      sill = max(face.left.level - face.left.h, face.right.level - face.right.h)
      def above(q):
          return {h: max(min(q.level - sill, q.h), 0), v: q.v}
      return {left: above(face.left), right: above(face.right)}
