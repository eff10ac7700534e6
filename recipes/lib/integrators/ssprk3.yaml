description: The strong-stability-preserving Runge-Kutta method of third order.
# Shu & Osher (1988), J. Comput. Phys. 77, 439.
define: |
  def integrate(f, u, t, dt):
      u1 = u + dt * f(u, t)
      u2 = u + (u1 + dt * f(u1, t + dt) - u) / 4
      # Written as a change to u, so that the rounding of 2/3 cannot drain a conserved sum.
      return u + 2/3 * (u2 + dt * f(u2, t + dt/2) - u)
