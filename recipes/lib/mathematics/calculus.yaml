description: Gradient, divergence, curl and Laplacian, from any first and second derivative.
needs: [derivative, second_derivative]
define: |
  # The first subscript is the axis of the derivative, in grad and in div alike.
  def grad(f):
      return [derivative(f, n) for n]

  def div(v):
      return sum(derivative(v[n], n) for n in range(axes))

  def curl(v):
      assert dimension == 3, "curl needs three components: write `dimension: 3` under `grid`"
      return [derivative(v[(n+2) % 3], (n+1) % 3) - derivative(v[(n+1) % 3], (n+2) % 3) for n in range(3)]

  def laplacian(f):
      return sum(second_derivative(f, n) for n in range(axes))
