description: Finite differences of any even order, as functions of the order.
# Each extrapolates second-order differences of growing width: Richardson (1911), Phil. Trans. R. Soc. A 210, 307.
# The weights are those of Fornberg (1988), Math. Comput. 51, 699.
define: |
  # `difference(h, weight)` is a multiple of one of second order that reaches h cells each way. The least reach is `first`.
  def _extrapolated(difference, first, order):
      assert order >= 2 and order % 2 == 0, "the order of a difference must be 2, 4, 6, ..."
      h = [first + k for k in range(order // 2)]
      weight = [product(1 if j == k else h[j]^2 / (h[j]^2 - h[k]^2) for j in range(len(h))) for k in range(len(h))]
      return sum(difference(h[k], weight[k]) for k in range(len(h)))

  def _undivided(f, n, first, order):
      def difference(h, weight):
          return weight / (2*h) * (f@(n+h) - f@(n-h))
      return _extrapolated(difference, first, order)

  def central_difference(f, n, order):
      return _undivided(f, n, 1, order) / dx[n]

  # The result sits half a cell from f.
  def staggered_difference(f, n, order):
      return _undivided(f, n, 1/2, order) / dx[n]

  def second_difference(f, n, order):
      def pair(h, weight):
          return weight / h^2 * (f@(n+h) + f@(n-h))
      def centre(h, weight):
          return 2 * weight / h^2
      return (_extrapolated(pair, 1, order) - _extrapolated(centre, 1, order) * f) / dx[n]^2

  # Damps the shortest wave at the rate 1/dx along each axis, and leaves a scheme of this order as accurate.
  # Kreiss & Oliger (1973), Methods for the Approximate Solution of Time Dependent Problems.
  def kreiss_oliger(f, order):
      m = order // 2 + 1
      def weight(k):
          return -product((m + j) / (4*j) for j in range(1, m + 1)) * product((j - m) / (m + j + 1) for j in range(k))
      return sum((weight(0) * f + sum(weight(k) * (f@(n+k) + f@(n-k)) for k in range(1, m + 1))) / dx[n] for n in range(axes))
