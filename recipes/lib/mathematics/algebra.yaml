description: Vectors and small square matrices.
# Golub & Van Loan, Matrix Computations, chapters 1 to 3.
use: [grid_geometry, elimination]
define: |
  def dot(a, b):
      return a[i] * b[i]

  def norm(a):
      # Powers of two keep the squares in range, and change no digit.
      most = max(abs(a))
      scale = 2.0^-80 if most > 2.0^40 else 2.0^80 if most < 2.0^-40 else 1
      return sqrt(dot(scale * a, scale * a)) / scale

  def cross(a, b):
      return grid_geometry._oriented([levi_civita[i, j, k] * a[j] * b[k] for i in range(3)])

  def outer(a, b):
      return [a[i] * b for i in range(len(a))]

  def trace(M):
      return M[i, i]

  def transpose(M):
      return [[M[i, j] for i in range(len(M))] for j in range(len(M[0]))]

  # M times a vector or a matrix.
  def matmul(M, b):
      return [M[i, k] * b[k] for i in range(len(M))]

  # For a matrix that is symmetric but for rounding. Its lower half is then never computed.
  def upper_half(M):
      return [[M[min(i, j), max(i, j)] for j in range(len(M))] for i in range(len(M))]

  def _cofactor(M, row, column):
      n = len(M) - 1
      minor = [[M[i + (i >= row), j + (j >= column)] for j in range(n)] for i in range(n)]
      return (-1)^(row + column) * determinant(minor)

  def determinant(M):
      return 1 if len(M) == 0 else sum(M[0, j] * _cofactor(M, 0, j) for j in range(len(M)))

  def _plain_inverse(M):
      return [[_cofactor(M, j, i) for j in range(len(M))] for i in range(len(M))] / determinant(M)

  # A row that is far from 1 is scaled first, so that the determinant stays in range.
  def inverse(M):
      sizes = [max(abs(M[i])) for i in range(len(M))]
      scales = [1 if 2.0^-12 < sizes[i] < 2.0^12 else 1 / sizes[i] for i in range(len(M))]
      scaled = _plain_inverse([scales[i] * M[i] for i in range(len(M))])
      return [scaled[i] * scales for i in range(len(M))]

  # Beyond three rows it is cheaper than `inverse`.
  solve = elimination._solve
