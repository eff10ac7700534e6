description: The lengths, areas and curvatures of a grid's cells, written once for every metric.
# The hooks follow from a metric's `volume`, `area` and `width`. A metric may give forms that vary along fewer axes.
hooks: {_is_curved: volume, _handedness: volume, _turns_about_axis: volume, _scale: volume, _curvature: volume,
        _opening: volume, _per_volume: volume, _lever: volume, _spread: volume, _edge: volume, _per_area: volume}
define: |
  _is_curved = not (is_same(width, dx) and is_same(volume, _box(axes)))
  _is_plain = not _is_curved and not any(varies(dx[n], n) for n in range(axes))
  _handedness = 1
  _turns_about_axis = false  # Whether cells meet along an axis of rotation, from different angles.

  def _box(count):
      return dx[0] if count == 1 else _box(count - 1) * dx[count - 1]

  def _change(f, n):
      return f@(n+1/2) - f@(n-1/2)

  # Length for each unit of a coordinate. Along an axis that the grid lacks, it is the whole length.
  def _scale(n):
      if n < axes:
          return width[n] / dx[n]
      elif axes == 2:
          return volume / (width[0] * width[1])
      elif n < dimension:
          return volume / area[n]
      else:
          return (volume / width[0] / (_scale(1) if dimension == 2 else 1))^(1 / (3 - dimension))

  # How fast the lines along k part, for each unit of length along m.
  def _curvature(m, k):
      return _change(_scale(k), m) / (_scale(k) * width[m]) if _is_curved and m < axes and varies(_scale(k), m) else 0

  # Their product is the area of a face over the volume of its cell. Only the first need be taken at the face.
  def _opening(n):
      return area[n] if _is_curved else 1

  def _per_volume(n):
      return 1 / volume if _is_curved else 1 / dx[n]

  # The part of the scale along m that changes along n.
  def _lever(m, n):
      return _scale(m) if _is_curved and m != n and n < axes and varies(_scale(m), n) else 1

  # The curvature again, but summing over k to exactly what a cell widens by along m. An even pressure then moves nothing.
  def _spread(m, k):
      widening = _change(_opening(m), m) * _per_volume(m)
      return _curvature(m, k) + (widening - sum(_curvature(m, j) for j in range(3) if j != m)) / 2

  # Their product is the length of an edge along m over the area of a face that spans m and n.
  def _edge(m, n):
      return width[m] if m < axes else _scale(m)

  def _per_area(m, n):
      return 1 / area[3 - m - n] if area[3 - m - n] > 0 else 0
