description: The fluxes of a magnetised gas through faces, and the walls that conduct.
use: [finite_volume, fallback]
needs: [B, riemann_flux]
define: |
  def _threaded(face, field, n):
      face.left.B[n] = field[n]
      face.right.B[n] = field[n]
      return face

  def _full_flux(w, n):
      face = _threaded(face_states(flow_changes._in_frame(w), n), B, n)
      return flow_changes._from_frame(riemann_flux(face.left, face.right, n))

  # A wall that reflects both the gas and the field is a conductor.
  def _conducts(w, n):
      if n >= axes or is_periodic[n]:
          return false
      L = w@(n-1/2)
      R = w@(n+1/2)
      turn = sign(L.B[n]) * sign(R.B[n])
      is_image = L.rho == R.rho and L.v[n] == -R.v[n] and (turn < 0 or turn == 0 and L.v[n] != 0)
      return is_image and (index[n] == 0 or index[n] == cells[n])

  # Field lines that slid along it would bring energy in, without bound.
  def _tied(flux, w, n):
      if _conducts(w, n):
          flux.B = 0 * flux.B
          if equation_set._has_energy:
              flux.energy = 0
      return flux

  # What the flux f of B[b] along a takes from it.
  def _swept(f, a, b):
      return grid_geometry._circulation(f, a if a == b else 3 - a - b, a)

  # The trial moves B at cell centres, by the fluxes at faces, so that the edges are worked out only once.
  def _spoilt():
      start = start_state
      start.B = averaged(start.B, start.rho)
      w = cell_state
      rates = -fallback._divergence([_tied(_full_flux(w, n), w, n) for n in range(axes)], w)
      rates.B = [-sum(_swept(_tied(_full_flux(w, n), w, n).B[b], n, b) for n in range(axes)) for b]
      # Behind a conductor, only the field at cell centres has a meaning.
      def is_behind(n):
          return _conducts(w, n)@(n+1/2) and index[n] < 0 or _conducts(w, n)@(n-1/2) and index[n] >= cells[n]
      return not predictor and not any(is_behind(n) for n in range(axes)) and fallback._spoils(start, rates)
