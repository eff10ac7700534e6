description: The van Leer predictor-corrector, a midpoint method whose first half step is cheap.
# Stone & Gardiner (2009), New Astron. 14, 139.
define: |
  def integrate(f, u, t, dt):
      midpoint = u + dt/2 * f(u, t, true)
      return u + dt * f(midpoint, t + dt/2)
