description: Differences on a stretched or curved grid, written once for every metric.
# Stone & Norman (1992), Astrophys. J. Suppl. 80, 753. Angular momentum: Mignone et al. (2007), Astrophys. J. Suppl. 170, 228.
# The hooks follow from a metric's `volume`, `area` and `width`. A metric may give forms that vary along fewer axes.
hooks:
  _is_curved: volume
  _handedness: volume
  _turns_about_axis: volume
  _scale: volume
  _curvature: volume
  _opening: volume
  _per_volume: volume
  _lever: volume
  _spread: volume
  _edge: volume
  _per_area: volume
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

  # In single precision a rate may be out of range where the change in a step is not. So a uniform length is split off the
  # factor, for `fast` to gather with dt. The `min` keeps it from being put back.
  def _times(f, per_length):
      if machine_epsilon < 1e-10 or is_same(per_length, 0):
          return f * per_length
      length = domain[0, 1] - domain[0, 0]
      return f * min(per_length * length, 1 / least_real) * (1 / length)

  # On a plain grid, this leaves the quotient as it is. Elsewhere the divisor becomes a table of reciprocals.
  def _over(f, length):
      return f / length if _is_plain or is_same(length, inf) else _times(f, 1 / length)

  # The sum over axes of a diffusivity over the square of the width, which alone may be out of range.
  def _diffusion_rate(diffusivity):
      if _is_plain:
          return diffusivity * sum(1 / dx[n]^2 for n in range(axes))
      return sum(diffusivity / width[n] * (1 / width[n]) for n in range(axes))

  def _greatest(rate):
      return rate if _is_plain else grid_max(rate)

  # The integral of a density over the few cells where a condition holds.
  def _total(density, holds):
      return grid_sum(density if holds else 0) * volume if _is_plain else grid_sum(density * volume if holds else 0)

  def _gradient(f, n):
      return _over(_change(f, n), width[n])

  # What the flux f of a scalar along n adds to its divergence.
  def _outflow(f, n):
      if not _is_curved or n >= axes:
          return _over(_change(f, n), dx[n])
      return _times(_change(f * _opening(n), n), _per_volume(n))

  # What the component f along m adds to the curl, by its change along n. Stokes's theorem gives it.
  def _circulation(f, m, n):
      if not _is_curved or n >= axes or m == n:
          return _outflow(f, n)
      return _times(_change(f * _edge(m, n), n), _per_area(m, n))

  # The divergence of the fluxes of a record of fields, whose vectors turn with the grid. `at_faces[n]` is the flux along
  # an axis, and `at_cells(w, k)` that along any of the three directions. A vector's flux is weighted by its lever arm,
  # which keeps angular momentum.
  def _divergence(w, at_faces, at_cells, is_symmetric):
      if not _is_curved:
          return sum(_outflow(at_faces[n], n) for n in range(axes))
      def along(n):
          def of_vector(f):
              arm = [abs(_lever(m, n)) for m in range(dimension)]
              return [_times(_change(f[m] * (_opening(n) * arm[m]), n), _per_volume(n) * (1 / arm[m])) for m in range(dimension)]
          def of_scalar(f):
              return _outflow(f, n)
          return map_vectors(at_faces[n], of_vector, of_scalar)
      total = sum(along(n) for n in range(axes))
      for k in range(3):
          def push(f):
              pushed = [_times(-f[k], _spread(m, k)) if m != k and m < axes else 0 for m in range(dimension)]
              if not is_symmetric and k < dimension:
                  for m in range(dimension):
                      if m != k:
                          pushed[k] += _times(f[m], _curvature(m, k))
                          pushed[m] -= _times(f[m], _curvature(k, m))
              return pushed
          if k < dimension or not all(is_same(_spread(m, k), 0) for m in range(axes)):
              total = plus(total, map_vectors(at_cells(w, k), push))
      return total

  # R, z and φ, in that order, are left-handed.
  def _oriented(v):
      return v if _handedness > 0 else -v

  def _in_three(v):
      return [v[k] if k < len(v) else 0 for k in range(3)]
