description: Finite differences of any even order, as functions of the order.
# Each extrapolates second-order differences of growing width: Richardson (1911), Phil. Trans. R. Soc. A 210, 307.
# The weights are those of Fornberg (1988), Math. Comput. 51, 699.
# On a stretched axis, the same difference of the coordinate takes the place of dx, which keeps the order.
use: [grid_geometry]
define: |
  # The share of each second-order difference in one of this order, by how many cells it reaches each way. The least reach is `first`.
  def _shares(first, order):
      assert order >= 2 and order % 2 == 0, "the order of a difference must be 2, 4, 6, ..."
      h = [first + k for k in range(order // 2)]
      return [product(1 if j == k else h[j]^2 / (h[j]^2 - h[k]^2) for j in range(len(h))) for k in range(len(h))]

  # The last weight joins the scale, so that each term costs one operation.
  def _weighted(terms, weights, scale):
      last = len(weights) - 1
      return (weights[last] * scale) * (terms[last] + sum(weights[k] / weights[last] * terms[k] for k in range(last)))

  def _first(f, n, first, order, scale):
      share = _shares(first, order)
      return _weighted([f@(n+(first+k)) - f@(n-(first+k)) for k in range(len(share))],
                       [share[k] / (2 * (first + k)) for k in range(len(share))], scale)

  def _second(f, n, order, scale):
      share = _shares(1, order)
      weight = [share[k] / (k + 1)^2 for k in range(len(share))]
      return _even(f, n, weight, scale)

  # The weights are those of the neighbours at 1, 2, ... cells. A constant gives zero.
  def _even(f, n, weight, scale):
      m = len(weight)
      return _weighted([f if k == 0 else f@(n+k) + f@(n-k) for k in range(m + 1)],
                       [-2 * sum(weight[j] for j in range(m)) if k == 0 else weight[k - 1] for k in range(m + 1)], scale)

  def _spacing(n, first, order):
      return _first(position[n], n, first, order, 1) if varies(dx[n], n) else dx[n]

  def central_difference(f, n, order):
      return _first(f, n, 1, order, 1 / _spacing(n, 1, order))

  # The result sits half a cell from f.
  def staggered_difference(f, n, order):
      return _first(f, n, 1/2, order, 1 / _spacing(n, 1/2, order))

  def second_difference(f, n, order):
      h = _spacing(n, 1, order)
      even = _second(f, n, order, 1 / h^2)
      return even - _first(f, n, 1, order, _second(position[n], n, order, 1 / h^3)) if varies(dx[n], n) else even

  # Damps the shortest wave at the rate 1/dx along each axis, and leaves a scheme of this order as accurate.
  # Kreiss & Oliger (1973), Methods for the Approximate Solution of Time Dependent Problems.
  def kreiss_oliger(f, order):
      m = order // 2 + 1
      def weight(k):
          return -product((m + j) / (4*j) for j in range(1, m + 1)) * product((j - m) / (m + j + 1) for j in range(k))
      return sum(_even(f, n, [weight(k) for k in range(1, m + 1)], 1 / width[n]) for n in range(axes))
