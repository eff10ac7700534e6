description: What the terms that diffuse a gas share.
define: |
  # For diffusion: the harmonic mean, since thin gas beside dense gas cannot take the flux that the dense would give.
  def _face_density(w, n):
      thin = min(w.rho@(n-1/2), w.rho@(n+1/2))
      return 2 * thin / (1 + thin / max(w.rho@(n-1/2), w.rho@(n+1/2)))

  def _at_face(q, n):
      return (q@(n-1/2) + q@(n+1/2)) / 2
