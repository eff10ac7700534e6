description: The electric field along the edges of cells, from the fluxes through their faces.
# Gardiner & Stone (2005), J. Comput. Phys. 205, 509.
use: [magnetic_faces]
needs: [face_flux]
define: |
  def _both(q, n):
      return q@(n-1/2) + q@(n+1/2)

  # 1/2 at faces that the gas crosses along n, and -1/2 against it. It is 0 near rest, where rounding would decide.
  def _lean(w, n):
      return min(max(grid_geometry._over(1024 * dt, width[n]) * face_flux(w, n).rho / _both(w.rho, n), -1/2), 1/2)

  def _carried(w, a, b):
      return flow_changes._in_frame(w).v[a]*w.B[b] - flow_changes._in_frame(w).v[b]*w.B[a]

  # The sum of the fluxes of B[b] along a at the two a-faces of an edge, each carried to it by its upwind slope.
  def _from_faces(w, a, b):
      def upwind(q, lean):
          return _both(q, a) / 2 + lean * (q@(a-1/2) - q@(a+1/2))
      at_centre = _carried(w, a, b) if a < b else -_carried(w, b, a)
      lean = _lean(w, a)
      return _both(face_flux(w, a).B[b] - upwind(at_centre, lean), b) - 2 * upwind(face_flux(w, b).B[a], _both(lean, b) / 2)

  # What walls make of a flux of B[b] along a, for a < b.
  def _at_walls(flux, w, a, b):
      def on_conductor(n, along):
          return _conducts(w, n)@(along-1/2) or _conducts(w, n)@(along+1/2)
      return flow_changes._joined_field(0 if on_conductor(a, b) or on_conductor(b, a) else flux, a, b)

  # The flux of B[b] along a, which is a component of the electric field.
  def _edge_flux(w, a, b):
      if a == b or a >= axes:
          return 0
      elif b >= axes:
          return flow_changes._joined_field(face_flux(w, a).B[b], a, b)
      elif a > b:
          return -_edge_flux(w, b, a)
      else:
          return _at_walls((_from_faces(w, a, b) - _from_faces(w, b, a)) / 4, w, a, b)
