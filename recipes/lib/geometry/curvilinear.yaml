description: The metric that `cylindrical`, `polar` and `spherical` share. x is the radius.
# Mignone (2014), J. Comput. Phys. 270, 784.
use: [curvilinear_factors, curvilinear_domain]
needs: [azimuth_axis, has_polar_angle]
define: |
  volume = product(_integral(n, _power(n, _others(n))) for n in range(3)) * _units(0, _power(0, _others(0)))
  area = [_opening(n) * product(_integral(k, _power(k, _others(n))) for k in range(3) if k != n) * _units(0, _power(0, _others(n))) for n]
  width = [inf if n >= axes else dx[n] if is_same(_scale(n), 1) else abs(_scale(n)) * dx[n] for n]

  _azimuth = position[azimuth_axis] if azimuth_axis < axes else 0
  _height = (x * cos(y) if axes > 1 else 0) if has_polar_angle else y if azimuth_axis == 2 else z
  cartesian = [_scale(azimuth_axis) * cos(_azimuth), _scale(azimuth_axis) * sin(_azimuth), _height]

  # The hooks of `grid_measures`.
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

  _turns_about_axis = azimuth_axis < axes and _touches_axis
