description: Differences on a stretched or curved grid, written once for every metric.
# Stone & Norman (1992), Astrophys. J. Suppl. 80, 753.
use: [grid_measures]
define: |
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
      if _is_plain and not any(varies(diffusivity, n) for n in range(axes)):
          return diffusivity * sum(1 / dx[n]^2 for n in range(axes))
      elif _is_plain:
          return min(diffusivity / dx[0], 1 / least_real) * sum(dx[0] / dx[n]^2 for n in range(axes))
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

  # R, z and φ, in that order, are left-handed.
  def _oriented(v):
      return v if _handedness > 0 else -v

  def _in_three(v):
      return [v[k] if k < len(v) else 0 for k in range(3)]
