description: The forward Euler method, of first order.
# Euler (1768), Institutiones calculi integralis, volume 1.
define: |
  def integrate(f, u, t, dt):
      return u + dt * f(u, t)
