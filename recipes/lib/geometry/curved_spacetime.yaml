description: The spacetime of `grhd`, and its pull on the gas.
# Rezzolla & Zanotti, Relativistic Hydrodynamics, section 7.3.
# `spacetime` is {lapse, shift, metric, curvature}, with the shift's index up and the others down.
use: [algebra]
needs: [spacetime]
refuses: {curvilinear: "`grhd` takes any coordinates, so write them into the metric of `spacetime`"}
define: |
  def _here(like):
      return averaged(spacetime, like)

  def _inverse(like):
      return upper_half(algebra._plain_inverse(_here(like).metric))

  def _raised(v, like):
      return matmul(_inverse(like), v)

  def _root(like):
      return sqrt(determinant(_here(like).metric))

  # Of fourth order, since a star that is near collapse swings by ten times any error in its weight.
  def _d(f, n):
      def change(q):
          return 8 * (q@(n+1) - q@(n-1)) - (q@(n+2) - q@(n-2))
      return change(f) / (change(position[n]) if varies(dx[n], n) else 12 * dx[n]) if n < axes else 0

  # A spacetime that does not change, whose extrinsic curvature follows from its shift.
  def stationary(lapse, shift, metric):
      turning = [[sum(shift[k] * _d(metric[i, j], k) / 2 + metric[k, j] * _d(shift[k], i) for k) for j] for i]
      return {lapse, shift, metric, curvature: (turning + transpose(turning)) / (2 * lapse)}

  # The stress of the gas per volume of coordinates, with its indices down.
  def _stress(w, u):
      return outer(u.mom, w.u) / sqrt(1 + dot(w.u, _raised(w.u, u.rho))) + _root(u.rho) * w.p * _here(u.rho).metric

  # A force per volume may be out of range where the gain in a step is not.
  def _sources(w, u):
      assert not grid_measures._is_curved, "`grhd` takes any coordinates: write them into the metric of `spacetime`"
      s = _here(u.rho)
      stress = upper_half(matmul(_inverse(u.rho), transpose(matmul(_inverse(u.rho), _stress(w, u)))))
      def pull(n):
          slope = dt * _d(s, n)
          return s.lapse / 2 * (stress[i, j] * slope.metric[i, j]) + dot(u.mom, slope.shift) - u.energy * slope.lapse
      work = s.lapse * (stress[i, j] * (dt * s.curvature)[i, j]) - dot(_raised(u.mom, u.rho), [dt * _d(s.lapse, n) for n])
      return {mom: [pull(n) if n < axes else 0 for n], energy: work} / dt
