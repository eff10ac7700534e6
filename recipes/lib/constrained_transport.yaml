description: Finite volumes for MHD, which move B along the edges of cells and so keep its divergence.
# Evans & Hawley (1988), Astrophys. J. 332, 659. Edges: Gardiner & Stone (2005), J. Comput. Phys. 205, 509.
use: [finite_volume, fallback]
needs: [B, riemann_flux]
counters: {_fallback_cells: int}
diagnostics: {fallback_cells: _fallback_cells}
constants: {exact_trial: false}
define: |
  def _threaded(face, field, n):
      face.left.B[n] = field[n]
      face.right.B[n] = field[n]
      return face

  def _full_flux(w, n):
      face = _threaded(face_states(w, n), B, n)
      return riemann_flux(face.left, face.right, n)

  def _spoilt(w):
      if exact_trial:
          return fallback._spoils(start_state, _rates(_full_flux, w))
      start = start_state
      start.B = averaged(start.B, start.rho)
      return fallback._spoils(start, -across(_full_flux(w, i), i))

  def face_flux(w, n):
      return fallback._corrected(_full_flux(w, n), _spoilt(w), _threaded(fallback._start_states(n), start_state.B, n), n)

  # 1/2 at faces that the gas crosses along n, and -1/2 against it. It is 0 near rest, where rounding would decide.
  def _lean(flux, w, n):
      return min(max(1024 * dt / dx[n] * flux(w, n).rho / (w.rho@(n-1/2) + w.rho@(n+1/2)), -1/2), 1/2)

  def _carried(w, a, b):
      return w.v[a]*w.B[b] - w.v[b]*w.B[a]

  # The sum of the fluxes of B[b] along a at the two a-faces of an edge, each carried to it by its upwind slope.
  def _from_faces(flux, w, a, b):
      def upwind(q, lean):
          return (q@(a-1/2) + q@(a+1/2)) / 2 + lean * (q@(a-1/2) - q@(a+1/2))
      def both(q):
          return q@(b-1/2) + q@(b+1/2)
      at_centre = _carried(w, a, b) if a < b else -_carried(w, b, a)
      lean = _lean(flux, w, a)
      return both(flux(w, a).B[b] - upwind(at_centre, lean)) - 2 * upwind(flux(w, b).B[a], both(lean) / 2)

  # The flux of B[b] along a, which is a component of the electric field.
  def _edge_flux(flux, w, a, b):
      if a == b or a >= axes:
          return 0
      elif b >= axes:
          return flux(w, a).B[b]
      elif a > b:
          return -_edge_flux(flux, w, b, a)
      else:
          return (_from_faces(flux, w, a, b) - _from_faces(flux, w, b, a)) / 4

  def _rates(flux, w):
      gas = -across(flux(w, i), i)
      return {rho: gas.rho, mom: gas.mom, energy: gas.energy, B: [-across(_edge_flux(flux, w, i, j), i) for j]}

  div_B = across(B[i], i)
equations: |
  d_dt(state) = _rates(face_flux, cell_state)
  _fallback_cells += grid_sum(rarely(_spoilt(cell_state)))
