description: Where a curvilinear grid may lie, and where it meets an axis.
needs: [azimuth_axis, has_polar_angle]
define: |
  # Where a side of the domain lies on an axis.
  def _touches(n, side):
      end = domain[n, 0 if side < 0 else 1]
      return end == 0 if n == 0 else abs(sin(end)) < 1e-9

  _touches_axis = _touches(0, -1) or has_polar_angle and axes > 1 and (_touches(1, -1) or _touches(1, 1))
check: |
  assert domain[0, 0] >= 0, "x is the radius, so its domain cannot start at {}", domain[0, 0]
  if has_polar_angle and axes > 1:
      assert domain[1, 0] >= 0 and domain[1, 1] < pi + 1e-9, "y is θ, so its domain must lie between 0 and pi"
  if azimuth_axis < axes:
      span = domain[azimuth_axis, 1] - domain[azimuth_axis, 0]
      assert span < 2*pi + 1e-3, "φ spans {}, which is more than a full turn: angles are in radians", span
  for n in range(min(axes, 2)):
      for side in range(-1, 2, 2):
          if is_axis(n, side):
              assert _touches(n, side), "the rule 'axis' is on a side at {}, which is no axis: end the domain at 0 or pi, or use 'reflect'", domain[n, 0 if side < 0 else 1]
