description: The strong-stability-preserving Runge-Kutta method of second order.
# Shu & Osher (1988), J. Comput. Phys. 77, 439.
define: |
  def integrate(f, u, t, dt):
      u1 = u + dt * f(u, t)
      return (u + u1 + dt * f(u1, t + dt)) / 2
