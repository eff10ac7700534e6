description: The factors of a curvilinear metric, and their integrals over a cell.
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
