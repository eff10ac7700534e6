description: The classical Runge-Kutta method of fourth order.
# Kutta (1901), Z. Math. Phys. 46, 435.
define: |
  def integrate(f, u, t, dt):
      k1 = f(u, t)
      k2 = f(u + dt/2 * k1, t + dt/2)
      k3 = f(u + dt/2 * k2, t + dt/2)
      k4 = f(u + dt * k3, t + dt)
      return u + dt/6 * (k1 + 2*k2 + 2*k3 + k4)
