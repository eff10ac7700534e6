description: Staggered differences of any even order, with grad, div, curl and laplacian.
# Yee (1966), IEEE Trans. Antennas Propag. 14, 302. Fornberg (1988), Math. Comput. 51, 699.
use: [stencils, calculus]
constants:
  order: 2
define: |
  def derivative(f, n):
      assert order == 2 or not grid_measures._is_curved, "on a curved grid, staggered differences are of order 2: use that, or central_differences"
      return staggered_difference(f, n, order)

  # So that the Laplacian is the divergence of the gradient. That may be out of range where this is not.
  def second_derivative(f, n):
      if varies(dx[n], n):
          return derivative(derivative(f, n), n)
      return stencils._first(stencils._first(f, n, 1/2, order, 1), n, 1/2, order, 1 / dx[n]^2)
