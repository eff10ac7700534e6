description: Central differences of any even order, with grad, div, curl and laplacian.
# Fornberg (1988), Math. Comput. 51, 699.
use: [stencils, calculus]
constants:
  order: 2
define: |
  def derivative(f, n):
      return central_difference(f, n, order)

  def second_derivative(f, n):
      return second_difference(f, n, order)
