description: Gradient, divergence, curl and Laplacian, from any first and second derivative.
# On a curved grid, staggered differences take the areas and volumes of cells, and so keep Gauss's and Stokes's theorems.
# Central ones take the expanded forms of Morse & Feshbach (1953), Methods of Theoretical Physics, section 1.3.
use: [grid_geometry, stencils]
needs: [derivative, second_derivative]
define: |
  _is_curved = grid_measures._is_curved

  def _is_staggered():
      probe = x^3
      return is_same(derivative(probe, 0), staggered_difference(probe, 0, 2)) or
             is_same(derivative(probe, 0), (probe@(x+1/2) - probe@(x-1/2)) / dx[0])

  def _require_scalar(f):
      assert nesting(f) == 0, "on a curved grid, grad and laplacian take a scalar, and div and curl a vector"
      return f

  def _by_length(f, n):
      return derivative(_require_scalar(f), n) * (1 / grid_measures._scale(n)) if n < axes else 0

  # How fast a cell's cross-section grows along n.
  def _widening(n):
      return sum(grid_measures._curvature(n, k) for k in range(3) if k != n)

  # The first subscript is the axis of the derivative, in grad and in div alike.
  def grad(f):
      return [_by_length(f, n) if _is_curved else derivative(f, n) for n]

  def div(v):
      if not _is_curved:
          return sum(derivative(v[n], n) for n in range(axes))
      elif _is_staggered():
          return sum(grid_geometry._outflow(_require_scalar(v[n]), n) for n in range(axes))
      else:
          return sum(_by_length(v[n], n) + v[n] * _widening(n) for n in range(axes))

  def _turning(v, m, n):
      if not _is_curved:
          return derivative(v[m], n)
      elif _is_staggered():
          return grid_geometry._circulation(_require_scalar(v[m]), m, n)
      else:
          return _by_length(v[m], n) + v[m] * grid_measures._curvature(n, m)

  def curl(v):
      assert dimension == 3, "curl needs three components: write `dimension: 3` under `grid`"
      return grid_geometry._oriented([_turning(v, (n+2) % 3, (n+1) % 3) - _turning(v, (n+1) % 3, (n+2) % 3) for n in range(3)])

  def laplacian(f):
      if not _is_curved:
          return sum(second_derivative(f, n) for n in range(axes))
      elif _is_staggered():
          return div(grad(f))
      else:
          return sum(second_derivative(f, n) * (1 / grid_measures._scale(n)^2) +
                     _by_length(f, n) * (_widening(n) - grid_measures._curvature(n, n)) for n in range(axes))
