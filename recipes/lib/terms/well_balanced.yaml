description: Keeps a given hydrostatic `equilibrium` still to rounding, so that small waves on it are not lost in its errors.
# Only the departure from it is reconstructed, and the scheme's error in its balance is taken out of the momentum:
# Berberich, Chandrashekar & Klingenberg (2021), Comput. Fluids 219, 104858.
use: [gravity, fallback]
needs: [mom, equilibrium, acceleration, primitive, conserved]
define: |
  # Beyond a wall that only copies, it is copied as the gas is. So a wall that reflects stays closed.
  def _in_cells():
      w = primitive(bounded(conserved(equilibrium)))
      for n in range(axes):
          for side in range(-1, 2, 2):
              if imposes(n, side):
                  w = averaged(equilibrium, w.rho) if (index[n] < 0 if side < 0 else index[n] >= cells[n]) else w
      return w

  def _at_faces(n):
      return averaged(equilibrium, cell_state.rho@(n+1/2))

  def finite_volume.face_states(w, n):
      departure = sides(w - flow_changes._in_frame(_in_cells()), n)
      def usable(change, cell):
          face = flow_changes._in_frame(_at_faces(n) + change)
          return admitted(cell if rarely(not equation_set._physical_limits.admits(face)) else face)
      return {left: usable(departure.left, w@(n-1/2)), right: usable(departure.right, w@(n+1/2))}

  def _flux(n):
      return {mom: fallback._own_flux(_at_faces(n), n).mom}
equations: |
  d_dt(mom) = fallback._divergence([_flux(n) for n in range(axes)], _in_cells()).mom - _in_cells().rho * (dt * acceleration) / dt
