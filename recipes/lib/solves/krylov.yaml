description: Conjugate gradients, which invert any symmetric and definite function of a grid value.
# Hestenes & Stiefel (1952), J. Res. Natl. Bur. Stand. 49, 409.
use: [iteration]
define: |
  def _unchanged(r):
      return r

  # The solution of A(v) = source under the rules of the field u, starting from u.
  def conjugate_gradients(A, source, u):
      return iteration._solved({operator: A, source, approximate: _unchanged, is_accelerated: true, floats: false, diagonal: 0,
                                patience: 1000 + 10 * sum(cells)}, u)
