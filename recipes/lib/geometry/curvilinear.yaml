description: The metric that `cylindrical`, `polar` and `spherical` share. x is the radius.
# Mignone (2014), J. Comput. Phys. 270, 784. Each scale is a product of x and sin(y), so every measure is a product of
# one factor for each axis, and factors that cancel are never computed.
needs: [azimuth_axis, has_polar_angle]
define: |
  # Whether the scale along k has a factor from axis n.
  def _depends(k, n):
      return n == 0 and (k == azimuth_axis or k == 1 and has_polar_angle) or n == 1 and k == 2 and has_polar_angle

  def _power(n, directions):
      return sum(int(_depends(directions[j], n)) for j in range(len(directions)))

  # Factors count the radius in this unit, since its powers may be out of range in single precision.
  _unit = domain[0, 1] if machine_epsilon > 1e-10 else 1

  def _units(n, power):
      return _unit^power if n == 0 and power != 0 and not is_same(_unit, 1) else 1

  # A grid without θ lies in the equator. The sine of the number nearest to pi must close the pole.
  def _factor(n):
      if n == 0:
          return x if is_same(_unit, 1) else x / _unit
      return 1 if axes == 1 else 0 if abs(sin(y)) < 4 * machine_epsilon else sin(y)

  def _at(n, power):
      return 1 if power == 0 else abs(_factor(n))^power

  # Of that, from half a cell below to half a cell above, which may lie across an axis.
  def _integral(n, power):
      if n >= axes:
          return 2*pi if n == azimuth_axis else 1 if not has_polar_angle else pi if power == 0 else 2
      elif power == 0:
          return dx[n]
      along = y if n == 1 else _factor(0)
      low = along@(n-1/2)
      high = along@(n+1/2)
      straddles = _factor(n)@(n-1/2) * _factor(n)@(n+1/2) < 0
      if n == 1:
          return 2 - abs(cos(low)) - abs(cos(high)) if straddles else 2 * abs(sin((low + high) / 2)) * sin(dx[n] / 2)
      elif power == 1:
          return _unit * (low^2 + high^2) / 2 if straddles else dx[n] * abs(low + high) / 2
      else:
          return dx[n] * (low^2 + low*high + high^2) / 3

  def _others(n):
      return [k for k in range(3) if k != n]

  def _ratio(n, over, under):
      return 1 if over == under else _integral(n, over) / _integral(n, under) * _units(n, over - under)

  def _reciprocal(size):
      return 1 if is_same(size, 1) else 1 / size if size > 0 else 0

  volume = product(_integral(n, _power(n, _others(n))) for n in range(3)) * _units(0, _power(0, _others(0)))
  area = [_opening(n) * product(_integral(k, _power(k, _others(n))) for k in range(3) if k != n) * _units(0, _power(0, _others(n))) for n]
  width = [inf if n >= axes else dx[n] if is_same(_scale(n), 1) else abs(_scale(n)) * dx[n] for n]

  _azimuth = position[azimuth_axis] if azimuth_axis < axes else 0
  _height = (x * cos(y) if axes > 1 else 0) if has_polar_angle else y if azimuth_axis == 2 else z
  cartesian = [_scale(azimuth_axis) * cos(_azimuth), _scale(azimuth_axis) * sin(_azimuth), _height]

  # The hooks of `grid_geometry`.
  _is_curved = true
  _handedness = -1 if azimuth_axis == 2 and not has_polar_angle else 1

  def _scale(k):
      return (x if _depends(k, 0) else 1) * _lever(k, 1)

  def _lever(k, n):
      return _factor(n) if _depends(k, n) else 1

  def _curvature(m, k):
      return 0 if m >= axes or not _depends(k, m) else 1 / x if m == 0 else (1 / x) * (cos(y) / sin(y))

  def _opening(n):
      return _at(n, _power(n, _others(n)))

  def _per_volume(n):
      return product(_ratio(k, _power(k, _others(n)), _power(k, _others(k))) for k in range(3) if k != n) *
             (1 / _integral(n, _power(n, _others(n))))

  def _spread(m, k):
      if not _depends(k, m):
          return 0
      return (_opening(m)@(m+1/2) - _opening(m)@(m-1/2)) * _per_volume(m) / _power(m, _others(m))

  def _edge(m, n):
      return _at(n, _power(n, [m]))

  def _per_area(m, n):
      normal = 3 - m - n
      power = _power(normal, [n])
      return _ratio(m, 0, _power(m, [n])) * (_reciprocal(_at(normal, power)) * _units(normal, -power)) * (1 / _integral(n, _power(n, [m])))

  # For the rule `axis`.
  def _flips_at_axis(wall, direction):
      assert wall == 0 or wall == 1 and has_polar_angle, "only R = 0, r = 0 and the poles are axes: use another rule on this side"
      assert azimuth_axis >= axes, "the rule 'axis' is for a grid without a φ axis: end the domain short of the axis, and use 'reflect'"
      return direction == wall or _depends(direction, wall)

  # Where a side of the domain lies on an axis.
  def _touches(n, side):
      end = domain[n, 0 if side < 0 else 1]
      return end == 0 if n == 0 else abs(sin(end)) < 1e-9

  _touches_axis = _touches(0, -1) or has_polar_angle and axes > 1 and (_touches(1, -1) or _touches(1, 1))
  _turns_about_axis = azimuth_axis < axes and _touches_axis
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
