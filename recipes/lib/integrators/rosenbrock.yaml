description: Solves stiff ordinary differential equations, with each cell choosing its own steps.
# ROS2: Verwer, Spee, Blom & Hundsdorfer (1999), SIAM J. Sci. Comput. 20, 1456. It is of second order with any
# Jacobian, so differences serve for one.
use: [algebra]
parameters:
  stiff_tolerance: 1e-4
  stiff_scale: 0  # Values below this are held to the error that is allowed at this size. At 0, it follows from the values.
define: |
  # The list u after it has followed du/dt = f(u) for a span of time.
  def solve_stiff(f, u, span):
      return _solve(f, u, span, stiff_scale)

  def _solve(f, u, span, scale):
      n = len(u)
      h = span
      start = abs(u)
      while span > 0:
          h = min(h, span)
          greatest = max(abs(u)) if any(u != 0) else h * max(abs(f(u)))
          size = abs(u) + (scale if scale > 0 else 1e-3 * start + max(1e-9 * greatest, 1e6 * least_real))
          slopes = [(f(u + [1e-5 * size[j] * kronecker[i, j] for i in range(n)]) - f(u)) / (1e-5 * size[j]) for j in range(n)]
          M = [[kronecker[i, j] - (1 + sqrt(1/2)) * h * slopes[j, i] for j in range(n)] for i in range(n)]
          k1 = solve(M, f(u))
          k2 = solve(M, f(u + h*k1) - 2*k1)
          # Solving once more keeps the parts that die out at once from forcing short steps.
          error = max(abs(solve(M, h/2 * (k1 + k2))) / size) / stiff_tolerance
          assert all(isfinite(f(u))), "the rates of a stiff system are not finite"
          if error <= 1:
              u += h * (3*k1 + k2) / 2
              span -= h
          h *= min(4, 0.8 / sqrt(error)) if error < 64 else 0.1
      return u
