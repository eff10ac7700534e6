description: Solves a small linear system in each cell.
# Golub & Van Loan, Matrix Computations, chapter 3.
define: |
  # The u for which matmul(M, u) is b, by elimination with pivoting.
  def _solve(M, b):
      n = len(b)
      rows = [{M: M[i], b: b[i]} for i in range(n)]
      for k in range(n):
          for i in range(k + 1, n):
              pair = [rows[i], rows[k]] if abs(rows[i].M[k]) > abs(rows[k].M[k]) else [rows[k], rows[i]]
              rows[k] = pair[0]
              rows[i] = pair[1]
          for i in range(k + 1, n):
              rows[i] -= rows[i].M[k] / rows[k].M[k] * rows[k]
      for k in range(n - 1, -1, -1):
          b[k] = (rows[k].b - sum(rows[k].M[j] * b[j] for j in range(k + 1, n))) / rows[k].M[k]
      return b
