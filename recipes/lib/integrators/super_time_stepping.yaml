description: Takes diffusion out of the time step, and integrates it for half a step before the rest and half after.
# RKL2: Meyer, Balsara & Aslam (2014), J. Comput. Phys. 257, 594. s stages are stable for (s^2 + s - 2) / 4 of Euler's steps.
define: |
  def _b(j):
      return 1/3 if j < 2 else (j^2 + j - 2) / (2 * j * (j + 1))

  # The stages are held as changes to u, so that rounding cannot drain a conserved sum.
  def integrate_diffusion(f, u, t, span, limit):
      stages = max(2, ceil((sqrt(9 + 16 * span / limit) - 1) / 2))
      w = 4 / (stages^2 + stages - 2)
      first = span * f(u, t)
      earlier = 0 * first
      change = w / 3 * first
      j = 2.0
      while j <= stages:
          mu = (2*j - 1) / j * _b(j) / _b(j - 1)
          nu = -(j - 1) / j * _b(j) / _b(j - 2)
          share = w / 3 if j == 2 else w * (j^2 - j - 2) / 4
          following = mu * change + nu * earlier + mu * w * (span * f(u + change, t + share * span) - (1 - _b(j - 1)) * first)
          earlier = change
          change = following
          j += 1
      return u + change
